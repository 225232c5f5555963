// A table's rows depend on a place only through its path flavour and the `workspaces` that hold there, and on a call
// only through its kind and its classes. So a few versions of each table stand for every call, anywhere.

import { KINDS } from "../model/categories.ts";
import { combinationsOf } from "../model/classes.ts";
import { absolute, NEUTRAL_PLACE, normalisePlace, type Place } from "../model/place.ts";
import { SECRETS } from "../model/secret-files.ts";
import type { Budget } from "../pattern/budget.ts";
import { compile, glob } from "../pattern/pattern.ts";
import { FRESH, oneOfEachKind } from "../pattern/search.ts";
import type { TableChoice, TableName } from "../plan/check.ts";
import type { Rule } from "../policy/rules.ts";
import { holdsIn } from "../policy/selection.ts";
import { knowsClasses, TABLES, twinsOf } from "../policy/tables.ts";

/** Folders that no rule is likely to name. */
export const ELSEWHERE = { workspace: "/workspace/elsewhere", home: "/home/someone-else" };
const WINDOWS_PLACE: Place = { workspace: "C:\\workspace", home: "C:\\Users\\user", flavour: "windows" };

/** Each root as the workspace; and where `~/shop` and `/home/ann/shop` can be one folder, with that home too. */
function placesOfRoots(roots: string[], place: Place): Place[] {
  const homes = (root: string): string[] =>
    roots.flatMap((other) => {
      const [path, fromHome] = [absolute(root, place), absolute(other, { ...place, home: "/" }).replace(/^\/$/, "")];
      const isSame = other.startsWith("~") && !root.startsWith("~") && path.endsWith(fromHome);
      return isSame ? [path.slice(0, path.length - fromHome.length) || "/"] : [];
    });
  const elsewhere = { ...place, ...ELSEWHERE };
  const alone = roots.flatMap((root) => [place, elsewhere].map((one) => ({ ...one, workspace: absolute(root, one) })));
  const together = roots.flatMap((root) =>
    homes(root).map((home) => ({ ...place, home, workspace: absolute(root, place) })),
  );
  return [place, ...alone, ...together, elsewhere];
}

/** One place for each flavour and each set of `workspaces` that can hold at once. The given one comes first. */
export function placesToCompare(rules: readonly Rule[], given: Place): Place[] {
  const scoped = [...new Map(rules.flatMap((rule) => (rule.workspace ? [[rule.workspace, rule]] : []))).values()];
  const roots = scoped.map(({ workspace }) => workspace as string);
  const flavours = [given, given.flavour === "windows" ? NEUTRAL_PLACE : WINDOWS_PLACE].map(normalisePlace);
  const places = flavours.flatMap((place) => placesOfRoots(roots, place));
  const keys = places.map((place) => `${place.flavour === "windows"} ${scoped.map((rule) => holdsIn(place, rule))}`);
  return places.filter((_, index) => keys.indexOf(keys[index] as string) === index);
}

/** Whether it gives a category its verdicts, as opposed to adding to them. */
export const givesVerdicts = ({ name, variant }: TableChoice): boolean =>
  TABLES[name].category !== undefined && variant !== "any case" && variant !== "other root";

function secretTwinsOf(table: TableChoice): TableChoice[] {
  const { texts, category } = TABLES[table.name];
  if ((texts !== "path" && texts !== "beneath") || table.name === "own files") return [];
  const mayBe: TableChoice[] = table.variant || category ? [] : [{ ...table, secret: "may be" }];
  return texts === "path" ? [{ ...table, secret: "is" }, ...mayBe] : mayBe;
}

/** Every table for its category's own kind; then, if there are `kind` rules, for every other that they tell apart. */
export function tablesToCompare(rules: readonly Rule[], budget: Budget): TableChoice[] {
  const patterns = rules.filter(({ key }) => key === "kind").map(({ pattern }) => compile(glob(pattern)));
  const others = oneOfEachKind(patterns, budget).map((kind) => kind.replaceAll(FRESH, "\u00b7"));
  const kinds = patterns.length > 0 ? [undefined, ...KINDS, ...others] : [undefined];
  const names = Object.keys(TABLES) as TableName[];
  const twins = names.flatMap((name) => twinsOf(name).map((variant) => ({ name, variant })));
  // A witness from a category's own table is the plainest, so those come first.
  const plain: TableChoice[] = [...names.map((name) => ({ name })), ...twins];
  const written = rules.map(({ pattern }) => pattern);
  const all = [
    ...plain,
    ...combinationsOf(written).flatMap((classes) => names.filter(knowsClasses).map((name) => ({ name, classes }))),
    ...(written.includes(SECRETS) ? plain.flatMap(secretTwinsOf) : []),
  ];
  return [all.filter(givesVerdicts), all.filter((table) => !givesVerdicts(table))].flatMap((tables) =>
    kinds.flatMap((kind) => tables.map((table) => ({ ...table, kind }))),
  );
}

// What a policy says of a path, as a sandbox needs to know it. Every answer is a lookup in the engine's own tables.

import { posix } from "node:path";
import { absolute, isRelative, isWithin, subjectOfPath } from "../../model/place.ts";
import { isSecretFile, SECRET_FILES, SECRETS, spelledOut } from "../../model/secret-files.ts";
import { RANK } from "../../model/verdict.ts";
import { plain } from "../../pattern/alphabet.ts";
import { OutOfBudget } from "../../pattern/budget.ts";
import { pathsBeneath } from "../../pattern/paths.ts";
import { compile, OPTIONAL_FOLDERS, spellOut } from "../../pattern/pattern.ts";
import { strictest, type TableName } from "../../plan/check.ts";
import type { Site } from "../../plan/context.ts";
import { lookUpPath } from "../../plan/path-check.ts";
import { evaluate, type Tables } from "../../policy/evaluate.ts";
import { isExplicit, namesNothing, type Policy, type Rule, rulesOf } from "../../policy/rules.ts";
import { isDeny, type List, type Row, rowsDeciding } from "../../policy/table.ts";
import { compileTables } from "../../policy/tables.ts";

export interface PathTest {
  holdsFor(path: string): boolean;
  /** False only if entries of these names, one on a line, are sure to fare as their folder's others do. It is quick. */
  mayDiffer(names: string, holdsForOthers: boolean): boolean;
}

export interface Denies {
  read: PathTest;
  edit: PathTest;
  /** Whether no exception can lie beneath a folder. */
  hidesAllBeneath(folder: string): boolean;
  rules: Rule[];
  /** Where the denies start that have a place of their own, such as `~/.ssh` for `~/.ssh/**`. */
  starts: string[];
}

export interface Openings extends PathTest {
  starts: string[];
}

const MOST_STEPS = 200_000;

/** Whatever matches this name in a folder matches any other there, since no file can have it. */
export const ANY_NAME = "\0";

const rowsOf = (tables: Tables, name: TableName): Row[] =>
  tables({ name }).lists.flatMap(({ rows }) => rows.filter(({ rule }) => rule && isExplicit(rule)));

function lookUp(names: TableName[], path: string, site: Site): ReturnType<typeof strictest> {
  const normal = absolute(path, site);
  return strictest(lookUpPath(names, { absolute: normal, subject: subjectOfPath(normal, site.workspace) }, site));
}

/** The last literal text of a pattern, as a regular expression for a name. A slash beside it is the name's edge. */
function lastLiteralOf(form: string): string[] {
  const [, wildcard, literal, after = ""] = /([*?])?([^/*?]+)([/*?]*)$/.exec(form) ?? [];
  if (literal === undefined) return [];
  const escaped = literal.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return [(wildcard ? "" : "^") + escaped + (/^[*?]/.test(after) ? "" : "$")];
}

/** In `@secrets` no star crosses a slash, so a name's start can stand in for an ending that half of all files have. */
const TELLING_SECRETS = SECRET_FILES.map((pattern) => pattern.replace(/\*\.json$/, "*"));

/** A pattern can tell a name from its neighbours only if the name holds the pattern's last literal text. */
function namesMeeting(rows: readonly Row[]): (name: string) => boolean {
  const written = rows
    .flatMap(({ rule }) => (rule?.pattern === SECRETS ? TELLING_SECRETS : (rule?.pattern ?? [])))
    .map((pattern) => posix.normalize(pattern.normalize()));
  const literals = written.flatMap((text) => [text, text.toLowerCase()].flatMap(spellOut)).flatMap(lastLiteralOf);
  if (literals.length === 0) return () => false;
  const any = new RegExp([...new Set(literals)].join("|"), "imu");
  const spellingsOf = (name: string): string[] => [name, name.toLowerCase()].map((one) => plain(one.normalize()));
  return (name) => (/[^\0-\x7f]/.test(name) ? spellingsOf(name).some((one) => any.test(one)) : any.test(name));
}

/** As `a/???` does, by a name's length, and a pattern with a wildcard for a folder does, by its depth. */
const counts = ({ rule }: Row): boolean =>
  /(\?|\/\*+\/|^\*+\/)[*?/]*$/.test(rule?.pattern.split(OPTIONAL_FOLDERS).join("") ?? "");

function pathTest(rows: Row[], isFor: (row: Row) => boolean, holdsFor: PathTest["holdsFor"]): PathTest {
  if (rows.some(counts)) return { holdsFor, mayDiffer: () => true };
  const mayHold = namesMeeting(rows.filter(isFor));
  const mayNotHold = namesMeeting(rows.filter((row) => !isFor(row)));
  return { holdsFor, mayDiffer: (name, holdsForOthers) => (holdsForOthers ? mayNotHold : mayHold)(name) };
}

/** The folder or file that a pattern spells out before its first wildcard, from each root. */
export function startsOf({ pattern }: Rule, site: Site): string[] {
  // A sandbox has a /proc of its own.
  const written = spelledOut(pattern).filter((one) => one === pattern || !one.startsWith("/proc/"));
  const starts = written.map((one) => one.replace(/[^/]*[*?].*$/s, "")).filter(Boolean);
  const basesOf = (start: string): string[] =>
    isRelative(start, site) ? [site.workspace, ...site.roots] : [site.workspace];
  return starts.flatMap((start) => basesOf(start).map((base) => absolute(start, site, base)));
}

const startsIn = (rows: readonly Row[], site: Site): string[] => [
  ...new Set(rows.flatMap(({ rule }) => (rule ? startsOf(rule, site) : []))),
];

export function deniesOf(policy: Policy, site: Site): Denies {
  const tables = compileTables(policy, site);
  const readRows = rowsOf(tables, "read");
  const editRows = rowsOf(tables, "write_file");
  // A top-level `"*": "deny"` speaks of calls. Only a rule about files takes a file away from an allowed command.
  const isDenied = (own: TableName, key: "read" | "edit") => (path: string) =>
    [[own], [`${key} denies`, `${key} explicit denies`] satisfies TableName[]].every(
      (names) => evaluate(lookUp(names, path, site), tables).rank === RANK.deny,
    );

  function hidesAllBeneath(folder: string): boolean {
    const isSecret = isSecretFile(`${absolute(folder, site)}/x`, site.home);
    const table = tables({ name: "read", secret: isSecret ? "is" : undefined });
    const texts = compile(pathsBeneath(absolute(folder, site), site, {}));
    const budget = { steps: MOST_STEPS };
    const hasNoException = (list: List): boolean | undefined =>
      rowsDeciding({ ...table, lists: [list] }, texts, (row) => !isDeny(row), budget).next().done;
    try {
      return table.lists.some(hasNoException);
    } catch (error) {
      if (error instanceof OutOfBudget) return false;
      throw error;
    }
  }

  const denies = [...readRows, ...editRows].filter(isDeny);
  return {
    read: pathTest(readRows, isDeny, isDenied("read", "read")),
    edit: pathTest(editRows, isDeny, isDenied("write_file", "edit")),
    hidesAllBeneath,
    rules: denies.flatMap(({ rule }) => rule ?? []),
    starts: startsIn(denies, site),
  };
}

/** Without the denies that name nothing, such as `/*`, under which no program could run. */
export function withoutBlankets(policy: Policy): Policy {
  const isBlanket = (rule: Rule): boolean => rule.verdict === "deny" && namesNothing(rule);
  // The same policy has its tables already.
  if (!rulesOf(policy).some(isBlanket)) return policy;
  return {
    layers: policy.layers.map((layer) => ({ ...layer, rules: layer.rules.filter((rule) => !isBlanket(rule)) })),
  };
}

/** A pattern that starts at the root of the disk opens nothing. */
export const isOpening = ({ rule }: Pick<Row, "rule">, site: Site): boolean =>
  rule?.verdict === "allow" && !isRelative(rule.pattern, site) && !startsOf(rule, site).includes("/");

/** The absolute paths that `edit` allows. */
export function openingsOf(policy: Policy, site: Site): Openings {
  const tables = compileTables(policy, site);
  const rows = rowsOf(tables, "write_file");
  const opens = (row: Pick<Row, "rule">): boolean => isOpening(row, site);
  const starts = startsIn(rows.filter(opens), site);
  const isOpened = (path: string): boolean => {
    if (!starts.some((start) => isWithin(absolute(path, site), start))) return false;
    return opens(evaluate(lookUp(["write_file"], path, site), tables));
  };
  return { ...pathTest(rows, opens, isOpened), starts };
}

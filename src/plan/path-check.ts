import { flatMap } from "../base/flat-map.ts";
import { groupBy } from "../base/group.ts";
import type { PathEffect, Tree } from "../model/call.ts";
import { isWithin, type Place, subjectOfPath } from "../model/place.ts";
import { holdsSecrets, isSecretFile } from "../model/secret-files.ts";
import { markPath, pathsBeneath, pathsEndingIn, pathsMatching, secretPatterns } from "../pattern/paths.ts";
import { compile, overlap, type Shape } from "../pattern/pattern.ts";
import {
  atMostAsk,
  type Check,
  doubt,
  type Lookup,
  lazy,
  liftAsk,
  lookup,
  strictest,
  type TableChoice,
  type TableName,
  type Variant,
  worstCase,
} from "./check.ts";
import type { Location, Site } from "./context.ts";
import { siteAround } from "./context.ts";
import type { PathPart, Unseen } from "./parts.ts";
import { changesProtected, isAgentsOwn, namesProtected } from "./protected.ts";

/** One way to see a path: as written, in any letter case, or from another root. */
interface View {
  variant?: Variant;
  place: Place;
  readAs(path: string): string | undefined;
}

/** The keys whose denies reach an operation of another category. */
const REACHING_KEYS: Record<PathEffect, ("read" | "edit")[]> = {
  look: [],
  read: ["read"],
  write: ["edit"],
  remove: ["edit"],
  move: ["edit", "read"],
};

const OPERAND_TABLES: Record<PathEffect, TableName[]> = {
  look: ["list explicit"],
  read: ["read explicit"],
  write: ["edit explicit"],
  remove: ["delete_file explicit", "edit explicit denies"],
  move: ["rename_file explicit", "delete_file explicit", "edit explicit denies", "read explicit denies"],
};

const BENEATH_TABLES: Record<PathEffect, TableName[]> = {
  look: [],
  read: ["beneath a search"],
  write: ["beneath edit"],
  remove: ["beneath delete_file", "beneath edit"],
  move: ["beneath rename_file", "beneath edit", "beneath read"],
};

/** A category's own table. An edit is a whole file, unless it is known to be a replacement within one. */
export function tableOf(category: string, tool?: string): TableName {
  return category === "edit" ? (tool === "edit_file" ? tool : "write_file") : (category as TableName);
}

const seenIn = ({ variant }: View, path: string): string => (variant ? path.toLowerCase() : path);

/** The views that hold a path. With none given, those that could hold any. */
function viewsOf(given: Site, path?: string): View[] {
  const site = path === undefined ? given : siteAround(path, given);
  const folded = (workspace: string): Place => ({ workspace: workspace.toLowerCase(), home: site.home.toLowerCase() });
  const roots = site.roots.filter((root) => path !== undefined && isWithin(path.toLowerCase(), root.toLowerCase()));
  return [
    {
      place: site,
      readAs: (found) =>
        site === given ? undefined : `in its worktree it is ${subjectOfPath(found, site.workspace)}: `,
    },
    { variant: "any case", place: folded(site.workspace), readAs: () => "in another letter case, " },
    ...roots.map(
      (root): View => ({
        variant: "other root",
        place: folded(root),
        readAs: (found) => `from ${root} it is ${subjectOfPath(found, root)}: `,
      }),
    ),
  ];
}

function lookUpIn(table: TableChoice, view: View, path: string, readAs?: string): Lookup {
  const seen = seenIn(view, path);
  return {
    type: "lookup",
    table: isSecretFile(seen, view.place.home) ? { ...table, secret: "is" } : table,
    text: markPath(seen, view.place),
    readAs: readAs === undefined ? view.readAs(path) : readAs + (view.readAs(path) ?? ""),
  };
}

/** A location in each of these tables, in each view. Only a category's own table must always be asked. */
export function lookUpPath(
  names: TableName[],
  { absolute, readAs, isRespelled }: Location,
  site: Site,
  kind?: string,
): Check[] {
  return viewsOf(site, absolute)
    .slice(isRespelled ? 1 : 0)
    .flatMap((view) =>
      names.map((name) => {
        const table = { name, kind, variant: view.variant };
        const make = (): Lookup => lookUpIn(table, view, absolute, readAs);
        return view.variant ? lazy(table, () => [make()]) : make();
      }),
    );
}

function worstIn(names: TableName[], views: View[], shapeIn: (view: View) => Shape): Check {
  return strictest(
    flatMap(views, (view) => names.map((name) => worstCase({ name, variant: view.variant }, () => shapeIn(view)))),
  );
}

/** For paths that are known only by their shape. `could` is costly, and is called only if a rule names `@secrets`. */
function amongSecrets(names: TableName[], could = (): boolean => true): Check[] {
  return names.map((name) => {
    const table = { name, secret: "may be" } as const;
    return lazy(table, () => (could() ? [{ type: "lookup", table, text: "/x/" }] : []));
  });
}

export function protectionOf(
  { absolute, subject }: Location,
  effect: PathEffect,
  isSure: boolean,
  site: Site,
): Check[] {
  const isHit = changesProtected(absolute, effect, isSure, site);
  return isHit
    ? [doubt(`it could change ${subject}, which holds the rules, credentials or records of this session`)]
    : [];
}

function beneathCheck({ absolute, readAs = "" }: Location, effect: PathEffect, tree: Tree, site: Site): Check {
  const worst = worstIn(BENEATH_TABLES[effect], viewsOf(site, absolute), (view) =>
    pathsBeneath(seenIn(view, absolute), view.place, tree),
  );
  const secrets = amongSecrets(BENEATH_TABLES[effect], () => holdsSecrets(absolute, site.home));
  return atMostAsk(strictest([worst, ...secrets]), (rule) => `${readAs}it holds paths that ${rule} denies`);
}

function foundChecks(found: readonly string[], { effect, category, explicitOnly }: PathPart, site: Site): Check[] {
  const verb = effect === "read" ? "open" : "change";
  // A search can find tens of thousands of files, so their lookups are made one by one, and not kept.
  function* lookUpEach(table: TableChoice): Generator<Lookup> {
    for (const [folder, paths] of groupBy(found, (path) => path.slice(0, path.lastIndexOf("/"))))
      for (const view of viewsOf(site, folder).filter(({ variant }) => variant === table.variant))
        for (const path of paths)
          yield lookUpIn(table, view, path, `it would ${verb} ${subjectOfPath(path, site.workspace)}, `);
  }
  function lookUpAll(name: TableName, variant?: Variant): Check {
    const table = { name, variant };
    return { type: "lazy", table, checks: () => lookUpEach(table) };
  }
  const twins = ["any case", "other root"] as const;
  const changed = found.filter((path) => changesProtected(path, effect, true, site)).slice(0, 1);
  return [
    ...[undefined, ...twins].flatMap((variant) => OPERAND_TABLES[effect].map((name) => lookUpAll(name, variant))),
    // A search tool's own rules reach the files too, but not its catch-all, which the folder has had.
    ...(explicitOnly ? [] : twins.map((variant) => lookUpAll(tableOf(category), variant))),
    ...flatMap(changed, (path) =>
      protectionOf({ absolute: path, subject: subjectOfPath(path, site.workspace) }, effect, true, site),
    ),
  ];
}

function unseenCheck(unseen: Unseen, { effect }: PathPart, site: Site): Check {
  const worst = (path: string | undefined, shapeIn: (view: View) => Shape): Check =>
    strictest([
      worstIn(OPERAND_TABLES[effect], viewsOf(site, path), shapeIn),
      ...amongSecrets(OPERAND_TABLES[effect], () => {
        const shape = compile(shapeIn(viewsOf(site, path)[0] as View));
        return secretPatterns(site).some((secret) => overlap(secret, shape));
      }),
    ]);
  switch (unseen.type) {
    case "computed":
      return atMostAsk(
        worst(undefined, (view) => pathsEndingIn(seenIn(view, unseen.ending))),
        (rule) => `its place is computed, so it could be a path that ${rule} covers; write it out`,
      );
    case "glob":
      return atMostAsk(
        worst(unseen.glob, (view) => pathsMatching(seenIn(view, unseen.glob), view.place)),
        (rule) => `the glob could match a hidden file that ${rule} covers; write the names out`,
      );
    case "too many":
      return atMostAsk(
        worst(unseen.folder, (view) => pathsBeneath(seenIn(view, unseen.folder), view.place, unseen.tree)),
        (rule) => `narrow the search, since it has too many files to try against ${rule}`,
      );
  }
}

function tablesFor({ category, tool, effect, explicitOnly }: PathPart): TableName[] {
  if (explicitOnly) return OPERAND_TABLES[effect];
  const keys = category === "edit" || category === "read" ? [] : REACHING_KEYS[effect];
  return [tableOf(category, tool), ...keys.map((key): TableName => `${key} denies`)];
}

/** `find . -name "*.pyc" -delete` takes only some of what is beneath its folder. */
function protectionBeneath(location: Location, { effect, beneath }: PathPart, site: Site): Check[] {
  const include = beneath && "tree" in beneath ? beneath.tree.include : undefined;
  const takesSome = (beneath && "found" in beneath) || (include && !namesProtected(include, site));
  return protectionOf(location, takesSome && effect !== "read" ? "write" : effect, true, site);
}

function locationChecks(location: Location, part: PathPart, kind: string, site: Site): Check[] {
  const checks = lookUpPath(tablesFor(part), location, site, part.explicitOnly ? undefined : (part.kind ?? kind));
  if (part.effect === "remove" || part.effect === "move" || !isAgentsOwn(location.absolute, site)) return checks;
  return [liftAsk(strictest(checks), lookup("own files", markPath(location.absolute, site)))];
}

export function pathChecks(part: PathPart, kind: string, site: Site): Check[] {
  const { effect, beneath, unseen = [], locations } = part;
  return [
    ...flatMap(locations, (location) => [
      ...locationChecks(location, part, kind, site),
      ...(beneath && "tree" in beneath ? [beneathCheck(location, effect, beneath.tree, site)] : []),
      ...protectionBeneath(location, part, site),
    ]),
    ...(beneath && "found" in beneath ? foundChecks(beneath.found, part, site) : []),
    ...unseen.map((one) => unseenCheck(one, part, site)),
  ];
}

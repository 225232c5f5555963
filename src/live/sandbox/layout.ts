// Works out from a policy and a disk what is hidden, what is read-only and what is writable.
import { posix } from "node:path";
import { isWithin } from "../../model/place.ts";
import type { Site } from "../../plan/context.ts";
import { foldersUp } from "../../plan/disk.ts";
import { settingsIn } from "../../plan/protected.ts";
import type { Policy } from "../../policy/rules.ts";
import { ANY_NAME, deniesOf, openingsOf, withoutBlankets } from "./file-rules.ts";
import { linksBeneath, linksOnTheWayTo } from "./links.ts";
import {
  type Look,
  type Mount,
  type PathAccess,
  type Survey,
  type SurveyedFiles,
  survey,
  type Zone,
} from "./survey.ts";

/** What a sandbox depends on, besides the policy and the files. */
export interface Host {
  site: Site;
  /** The workspace, and the session's other folders. */
  folders: string[];
  /** Where git keeps the history, and the name that this would have in a plain repository. */
  git?: { folder: string; knownAs: string };
  /** What stands for the workspace and its repository in git's other checkouts. Relative denies hold there too. */
  twins: string[];
  gitSettingsOf(checkout: string): string[];
  temporary: string;
  /** Where the agent keeps its own files. */
  state: string[];
  /** Once it runs, a file that it makes there is its own, whatever its name. */
  isRunning?: boolean;
  /** What must be readable for the agent and its hook to start. */
  programs: string[];
  /** What governs or witnesses the session, besides the agents' usual settings. */
  guarded: string[];
}

export interface Layout {
  /** Each comes before those beneath it. The rest of the disk is read-only. */
  mounts: Mount[];
  /** Folders that must keep their names, or a rule would no longer meet what is in them. */
  pinned: string[];
  /** Links that must stay as they are, since they lead to something guarded or denied. */
  links: string[];
  /** Settings and records, which no rule can make writable. */
  guarded: string[];
  /** Those of them that could be made. No mount can hold what is not there yet. */
  loose: string[];
  /** The sockets that can be reached, and folders of such. */
  openSockets: string[];
  /** Files that are shown in the place of others, where the system can do that. */
  standIns?: { path: string; source: string }[];
  /** A folder that is made once all is in place, where the system can do that. */
  readyMark?: string;
  /** Where the sandbox differs from what the policy's author will expect. */
  caveats: string[];
}

export const EMPTY_LAYOUT: Layout = {
  mounts: [],
  pinned: [],
  links: [],
  guarded: [],
  loose: [],
  openSockets: [],
  caveats: [],
};

/** Outside the session's folders, names such as `*.env` are looked for this many levels down. */
const NEARBY = 2;
const STRICTEST_FIRST: PathAccess[] = ["hidden", "read-only", "writable"];

const rank = (access: PathAccess): number => STRICTEST_FIRST.indexOf(access);
export const isLooser = (one: PathAccess, other: PathAccess): boolean => rank(one) > rank(other);

export function accessAt(mounts: readonly Mount[], realPath: string): PathAccess {
  return mounts.findLast(({ path }) => isWithin(realPath, path))?.access ?? "read-only";
}

/** Keeps the strictest for each path, and only those that change anything. */
function simplify(marks: readonly Mount[]): Mount[] {
  const byPath = new Map(marks.toSorted((a, b) => rank(b.access) - rank(a.access)).map((mount) => [mount.path, mount]));
  const kept = new Map<string, Mount>();
  for (const path of [...byPath.keys()].sort()) {
    const mount = byPath.get(path) as Mount;
    const above = foldersUp(path).flatMap((folder) => kept.get(folder)?.access ?? [])[0] ?? "read-only";
    if (above !== "hidden" && above !== mount.access) kept.set(path, mount);
  }
  return [...kept.values()];
}

function applyRules(
  policy: Policy,
  surroundings: Host,
  files: SurveyedFiles,
): Survey & Pick<Layout, "openSockets" | "caveats"> {
  const { folders, git, twins, temporary, state, isRunning, programs } = surroundings;
  const { roots } = surroundings.site;
  const site = { ...surroundings.site, roots: [...roots, ...twins] };
  const all = deniesOf(policy, site);
  const named = deniesOf(withoutBlankets(policy), site);
  const openings = openingsOf(policy, site);
  const isInSession = (path: string): boolean => folders.some((folder) => isWithin(path, folder));

  const own = [temporary, ...state, ...(git && !isInSession(git.folder) ? [git.folder] : [])];
  const repositories = roots.filter((root) => !isInSession(root) && !isWithin(site.home, root));
  const parents = [posix.dirname(repositories[0] ?? site.workspace)].filter(
    (parent) => parent !== "/" && parent !== temporary,
  );
  const around = [site.home, ...repositories, ...parents.filter((parent) => !isWithin(parent, temporary))];
  const needed = programs.filter((path) => !isInSession(path) && !own.some((folder) => isWithin(path, folder)));
  // Of two zones with one path, the later counts.
  const zones: Zone[] = [
    ...around.map((path) => ({ path, denies: all, isWritable: false })),
    ...["/", ...needed].map((path) => ({ path, denies: named, isWritable: false })),
    ...own.map((path) => ({ path, denies: named, isWritable: true })),
    ...folders.map((path) => ({ path, denies: all, isWritable: true })),
  ];

  const starts = [...all.starts, ...openings.starts].filter((path) => !isWithin(site.home, path));
  const looks: Look[] = [
    ...[...folders, ...repositories, ...twins, ...starts].map((path) => ({ path, depth: Infinity })),
    ...[site.home, ...parents, ...(isRunning ? [] : state)].map((path) => ({ path, depth: NEARBY })),
    ...[...own, ...all.starts, ...openings.starts].map((path) => ({ path, depth: 0 })),
    ...(git ? [{ path: git.knownAs, standsFor: git.folder, depth: NEARBY }] : []),
  ];
  const terrain = { zones: new Map(zones.map((zone) => [zone.path, zone])), openings, linkDenies: named };
  const found = survey(looks, terrain, files);

  const caveats = [
    ...found.unreadable.map((path) => `the rules were not applied to ${path}, whose name is not UTF-8. Rename it`),
    ...openings.starts
      .filter((path) => !files.kindOf(path) && !own.some((folder) => isWithin(path, folder)) && !isInSession(path))
      .map((path) => `${path} is not writable, since it does not exist. Make it, and restart the agent`),
  ];
  if (all.read.holdsFor(`/${ANY_NAME}`))
    caveats.push("a rule denies reading all that is outside the workspace, but the system's own folders stay readable");
  // To connect is to write. But an allow of a whole folder, such as `/tmp/**`, is not meant for its sockets.
  const openSockets = openings.starts
    .filter(openings.holdsFor)
    .map((path) => files.realPath(path))
    .filter((path) => files.kindOf(path) === "file");
  return { ...found, openSockets, caveats };
}

/** What governs or witnesses the session, or has git run a program, as it is named and as it is on the disk. */
function guardedPaths(
  surroundings: Host,
  checkouts: string[],
  files: SurveyedFiles,
): Record<"written" | "real", string[]> {
  const { site, folders, git, twins, temporary, state } = surroundings;
  const repositories = new Set([...(git ? [posix.dirname(git.knownAs)] : []), ...checkouts]);
  const named = new Set([
    ...settingsIn(site, [...site.roots, ...twins]),
    ...surroundings.guarded,
    ...[...repositories].flatMap(surroundings.gitSettingsOf),
  ]);
  // To guard a folder that the agent works in would be to stop it working.
  const workplaces = [...folders, temporary, ...state].map((folder) => files.realPath(folder));
  const canBeGuarded = (path: string): boolean => {
    const real = files.realPath(path);
    return !workplaces.some((folder) => isWithin(folder, real));
  };
  const inner = [...named].filter(canBeGuarded).flatMap((path) => linksBeneath(path, NEARBY, files));
  const written = [...named, ...inner];
  return { written, real: [...new Set(written.filter(canBeGuarded).map((path) => files.realPath(path)))] };
}

export function layOut(policy: Policy, surroundings: Host, files: SurveyedFiles): Layout {
  const ruled = applyRules(policy, surroundings, files);
  const { written, real: guarded } = guardedPaths(surroundings, ruled.checkouts, files);
  const guards = guarded.flatMap((path): Mount[] => {
    const kind = files.kindOf(path);
    return kind ? [{ path, access: "read-only", isFolder: kind === "folder" }] : [];
  });
  const isOverruled = ({ path, access }: Mount): boolean =>
    access === "writable" && guarded.some((one) => isWithin(path, one));
  const mounts = simplify([...ruled.mounts.filter((mount) => !isOverruled(mount)), ...guards]);

  const isInWritableFolder = (real: string): boolean => accessAt(mounts, posix.dirname(real)) === "writable";
  const mounted = new Set(mounts.map(({ path }) => path));
  const links = linksOnTheWayTo([...written, ...ruled.linked], files).filter(isInWritableFolder);
  const ancestors = new Set([...mounted, ...links.map(posix.dirname)].flatMap(foldersUp));
  const pinned = [...ancestors].filter((folder) => !mounted.has(folder) && isInWritableFolder(folder)).sort();
  const loose = guarded.filter((path) => !files.kindOf(path) && isInWritableFolder(path));

  const stateCaveats = surroundings.state
    .filter((folder) => files.kindOf(folder) && accessAt(mounts, files.realPath(folder)) !== "writable")
    .map((folder) => `a rule denies ${folder}, where the agent keeps its own files, so it may not work`);
  const caveats = [...ruled.caveats, ...stateCaveats];
  return { mounts, pinned, links, guarded, loose, openSockets: ruled.openSockets, caveats };
}

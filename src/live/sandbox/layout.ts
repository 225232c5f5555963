// Works out from a policy and a disk what is hidden, what is read-only and what is writable.
import { posix } from "node:path";
import { isWithin } from "../../model/place.ts";
import type { Site } from "../../plan/context.ts";
import { foldersUp } from "../../plan/disk.ts";
import { settingsIn } from "../../plan/protected.ts";
import type { Policy } from "../../policy/rules.ts";
import { ANY_NAME, deniesOf, openingsOf, withoutBlankets } from "./file-rules.ts";
import { type Access, type Files, type Look, type Mount, survey, type Zone } from "./survey.ts";

/** What a sandbox depends on, besides the policy and the files. */
export interface Surroundings {
  site: Site;
  /** The workspace, and the session's other folders. */
  folders: string[];
  /** Where git keeps the history, and the name that this would have in a plain repository. */
  git?: { folder: string; knownAs: string };
  temporary: string;
  /** Where the agent keeps its own files. */
  state: string[];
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
  /** What must not change, but that no mount can hold: it is not there yet, or is a link. */
  loose: string[];
  /** Files that are shown in the place of others, where the system can do that. */
  standIns?: { path: string; source: string }[];
  /** Where the sandbox differs from what the policy's author will expect. */
  caveats: string[];
}

export const EMPTY_LAYOUT: Layout = { mounts: [], pinned: [], loose: [], caveats: [] };

/** Outside the session's folders, names such as `*.env` are looked for this many levels down. */
const NEARBY = 2;
const STRICTEST_FIRST: Access[] = ["hidden", "read-only", "writable"];

const rank = (access: Access): number => STRICTEST_FIRST.indexOf(access);
export const isLooser = (one: Access, other: Access): boolean => rank(one) > rank(other);

export function accessAt(mounts: readonly Mount[], realPath: string): Access {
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

function applyRules(policy: Policy, surroundings: Surroundings, files: Files): Pick<Layout, "mounts" | "caveats"> {
  const { site, folders, git, temporary, state, programs } = surroundings;
  const all = deniesOf(policy, site);
  const named = deniesOf(withoutBlankets(policy), site);
  const openings = openingsOf(policy, site);
  const isInSession = (path: string): boolean => folders.some((folder) => isWithin(path, folder));

  const own = [temporary, ...state, ...(git && !isInSession(git.folder) ? [git.folder] : [])];
  const repositories = site.roots.filter((root) => !isInSession(root) && !isWithin(site.home, root));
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
    ...[...folders, ...repositories, ...starts].map((path) => ({ path, depth: Infinity })),
    ...[site.home, ...parents, ...state].map((path) => ({ path, depth: NEARBY })),
    ...[...own, ...all.starts, ...openings.starts].map((path) => ({ path, depth: 0 })),
    ...(git ? [{ path: git.knownAs, standsFor: git.folder, depth: NEARBY }] : []),
  ];
  const terrain = { zones: new Map(zones.map((zone) => [zone.path, zone])), openings, linkDenies: named };
  const { mounts, unreadable } = survey(looks, terrain, files);

  const caveats = [
    ...unreadable.map((path) => `the rules were not applied to ${path}, whose name is not UTF-8. Rename it`),
    ...openings.starts
      .filter((path) => !files.kindOf(path) && !own.some((folder) => isWithin(path, folder)) && !isInSession(path))
      .map((path) => `${path} is not writable, since it does not exist. Make it, and restart the agent`),
  ];
  if (all.read.holdsFor(`/${ANY_NAME}`))
    caveats.push("a rule denies reading all that is outside the workspace, but the system's own folders stay readable");
  return { mounts, caveats };
}

export function layOut(policy: Policy, surroundings: Surroundings, files: Files): Layout {
  const { site, folders, temporary, state } = surroundings;
  const ruled = applyRules(policy, surroundings, files);

  // To guard a folder that the agent works in would be to stop it working.
  const workplaces = [...folders, temporary, ...state].map((folder) => files.realPath(folder));
  const guarded = [...new Set([...settingsIn(site, site.roots), ...surroundings.guarded])]
    .map((written) => ({ written, real: files.realPath(written) }))
    .filter(({ real }) => !workplaces.some((folder) => isWithin(folder, real)));
  const guards = guarded.flatMap(({ real }): Mount[] => {
    const kind = files.kindOf(real);
    return kind ? [{ path: real, access: "read-only", isFolder: kind === "folder" }] : [];
  });
  const isOverruled = ({ path, access }: Mount): boolean =>
    access === "writable" && guarded.some(({ real }) => isWithin(path, real));
  const mounts = simplify([...ruled.mounts.filter((mount) => !isOverruled(mount)), ...guards]);

  const isInWritableFolder = (real: string): boolean => accessAt(mounts, posix.dirname(real)) === "writable";
  const mounted = new Set(mounts.map(({ path }) => path));
  const ancestors = new Set(mounts.flatMap(({ path }) => foldersUp(path)));
  const pinned = [...ancestors].filter((folder) => !mounted.has(folder) && isInWritableFolder(folder)).sort();
  const isReplaceable = (path: string): boolean =>
    files.kindOf(path) === "link" && accessAt(mounts, files.realPath(posix.dirname(path))) === "writable";
  const loose = guarded
    .filter(({ written, real }) => {
      if (!files.kindOf(real)) return isInWritableFolder(real);
      return written !== real && foldersUp(written).some(isReplaceable);
    })
    .map(({ written }) => written);

  const stateCaveats = state
    .filter((folder) => files.kindOf(folder) && accessAt(mounts, files.realPath(folder)) !== "writable")
    .map((folder) => `a rule denies ${folder}, where the agent keeps its own files, so it may not work`);
  return { mounts, pinned, loose, caveats: [...ruled.caveats, ...stateCaveats] };
}

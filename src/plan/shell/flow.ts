// What flows through a line: into a command's input, out of a download, into a variable, and from a checkout to a push.

import { posix } from "node:path";
import { absolute } from "../../model/place.ts";
import type { Situation } from "../../programs/_record.ts";
import { HOLE, OPAQUE, type Word } from "../../programs/_words.ts";
import { isSecretName } from "../../secrets/names.ts";
import type { Directory } from "./directory.ts";
import type { Redirect } from "./tree.ts";
import type { Scope, Walk } from "./walk.ts";

export interface Flow {
  /** How many commands so far print or save what was downloaded or decoded. */
  downloads: number;
  /** The names of the files that they saved. */
  saved: Set<string>;
  /** One of them unpacked files, whose names cannot be told. */
  isUnpacked?: boolean;
  /** One of them stood in a substitution, so computed text may be theirs. */
  isSubstituted?: boolean;
  /** What was last assigned to each variable that holds a command's output. */
  outputs: Map<string, string>;
  /** Each change of branch, in order. `branch` is absent where it cannot be told. */
  switches: { repository: string; branch?: string }[];
  /** What the latest stage of a pipeline prints, as far as the line spells it out. */
  printed: string;
}

/** A command's standard input. */
export interface Feed {
  text?: string;
  /** It is a file or another command's output. */
  isData?: boolean;
  isDownloaded?: boolean;
}

export const noFlow = (): Flow => ({ downloads: 0, saved: new Set(), outputs: new Map(), switches: [], printed: "" });

const MOST_SWITCHES = 64;

export const SOCKET_FILE = /^\/dev\/(tcp|udp)\//;
/** These print nothing that is private. */
const PLAIN_OUTPUT =
  /\$\((uname|arch|date|dpkg --print|lsb_release|git (rev-parse|describe)|go env GO(OS|ARCH))[^()|;&`]*\)/g;
const TEMPORARY = /^\$\{?(TMPDIR|TMP|TEMP|RUNNER_TEMP)\b[^/]*\/(?=\w)/;

export const nameOfFile = ({ text }: Word): string => text.slice(text.lastIndexOf("/") + 1);

export function holdsOutput({ outputs }: Flow, { computed, text, sources }: Word): boolean {
  const substitutes = computed && /[$<]\((?!\()|`/.test(text.replace(PLAIN_OUTPUT, ""));
  return substitutes || sources.some((name) => outputs.has(name) || (name !== OPAQUE && isSecretName(name)));
}

export function feedOf({ flow }: Walk, redirect: Redirect, isSubstituted: boolean): Feed {
  if (redirect.type === "text")
    return { text: redirect.body.text, isData: holdsOutput(flow, redirect.body), isDownloaded: isSubstituted };
  if (redirect.type === "stream") return { isData: true, isDownloaded: isSubstituted };
  if (redirect.target.text === "/dev/null") return {};
  const { target } = redirect;
  return {
    isData: true,
    isDownloaded: isSubstituted || flow.saved.has(nameOfFile(target)) || SOCKET_FILE.test(target.text),
  };
}

/** The likeliest path, with an `x` for each piece that is computed. */
function likelyPath({ outputs }: Flow, word: Word): string {
  const { computed, isGlob, template, text, path, sources } = word;
  if (!computed || isGlob) return path;
  const filled = template.replaceAll(HOLE, "x");
  if (!template.startsWith(HOLE)) return filled;
  if (TEMPORARY.test(text) || /^\$\(mktemp\b/.test(outputs.get(sources[0] ?? "") ?? text)) return `/tmp/${filled}`;
  // An empty variable leaves the root.
  return /^[~.]/.test(path) ? path : /^\0(\/\0?)?$/.test(template) && text.includes("/") ? "/" : filled;
}

export function repositoryAt({ site }: Walk, { path }: Directory): string {
  return site.access?.disk.repositoryOf(path) ?? path;
}

function branchesAt(
  walk: Walk,
  { directory, runs, sureFrom = Number.POSITIVE_INFINITY }: Scope,
): ReturnType<Situation["branches"]> {
  if (runs === "elsewhere") return { current: [undefined] };
  const repository = repositoryAt(walk, directory);
  const [onDisk, main] = walk.site.access?.disk.branchesOf?.(repository) ?? [];
  const { switches } = walk.flow;
  if (switches.length > MOST_SWITCHES) return { current: [undefined, onDisk], main };
  const here = switches.filter((one) => one.repository === repository);
  const last = here.at(-1);
  const before = onDisk ?? (directory.path === walk.start.path ? walk.start.branch : undefined);
  const current =
    last && switches.lastIndexOf(last) >= sureFrom ? [last.branch] : [before, ...here.map(({ branch }) => branch)];
  return { current: directory.sure ? current : [...current, undefined], main };
}

export function situationOf(walk: Walk, scope: Scope, words: readonly Word[]): Situation {
  const { site, flow, variables } = walk;
  const disk = scope.runs === "elsewhere" ? undefined : site.access?.disk;
  /** It is filled in with each of the things that `xargs`, `fd` or a loop over `read` is given. */
  const isEach = ({ computed, text, sources }: Word): boolean =>
    (computed && /…|\{.{0,2}\}/.test(text) && !text.includes("$")) ||
    (scope.feed?.isData === true && sources.some((name) => variables.set.has(name) && !variables.known.has(name)));
  return {
    place: site,
    input: scope.feed?.text,
    isFed: scope.feed?.isData === true,
    takesAll: words.some((word) => isEach(word) || (word.computed && /(^|\/)\*(\.\*)?$/.test(word.text))),
    // A whole URL from a list is only fetched.
    holdsOutput: (word) => holdsOutput(flow, word) || (isEach(word) && word.template !== HOLE),
    pathOf: (word) => absolute(likelyPath(flow, word), site, scope.directory.path),
    isFile: (path) => disk?.list(posix.dirname(path))?.files.includes(posix.basename(path)) === true,
    branches: () => branchesAt(walk, scope),
  };
}

// The paths in Claude's `Read` and `Edit` rules, which follow gitignore: a star stays within one name, a bare name is
// found at any depth, and a folder stands for all that is in it.
import type { Verdict } from "../../model/verdict.ts";

export interface Paths {
  patterns: string[];
  inexact?: string;
}

const SPECIAL = /\\[^\w/]|\[[^\]]+\]|\?/g;
const ONE_NAME = "its wildcards stay within one name, and ours also cross folders";

/** Nothing but `*` and `?` is left special. It is inexact where a `?` stands for something narrower. */
function simplify(glob: string): { text: string; isExact: boolean } {
  let isExact = true;
  const text = glob.replace(SPECIAL, (piece) => {
    if (/^\\[^*?]$/.test(piece)) return piece.slice(1);
    isExact = false;
    return "?";
  });
  return { text, isExact };
}

/** A star may cross folders at the start of a name that is found at any depth, and at the end of the last name. */
function starsAreExact(names: string[]): boolean {
  return names.every((name, index) => {
    const afterStart = names[index - 1] === "**" ? name.replace(/^\*+/, "") : name;
    const beforeEnd = index === names.length - 1 ? afterStart.replace(/\*+$/, "") : afterStart;
    return name === "**" || !beforeEnd.includes("*");
  });
}

/** `start` is empty for the workspace, and otherwise ends with a slash. */
function beneath(start: string, glob: string, isAnchored: boolean, verdict: Verdict): Paths {
  const { text, isExact } = simplify(glob);
  const names = text.split("/").filter((name) => name !== "" && name !== ".");
  const isFolder = text.endsWith("/");
  const isOneFolder = names.length === 2 && names[1] === "**" && verdict !== "allow";
  if (!isAnchored && (names.length === 1 || isOneFolder) && names[0] !== "**") names.unshift("**");
  const inexact = isExact && starsAreExact(names) ? undefined : ONE_NAME;
  const path = start + names.join("/").replace(/(?<=^|\/)\*\*\/(?=\*[^*])/, "");
  if (verdict !== "allow") {
    const coversFolders = path.endsWith("*") && !isFolder;
    return { patterns: [names.length === 0 ? `${start}**` : path + (coversFolders ? "" : "/**")], inexact };
  }
  if (inexact) return { patterns: [], inexact };
  if (names.length === 0 || names.includes("..")) return { patterns: [], inexact: "it matches no file in Claude" };
  return { patterns: [isFolder ? `${path}/*` : path] };
}

function absolutePaths(glob: string, verdict: Verdict): Paths {
  const paths = beneath("/", glob, true, verdict);
  // On Windows, Claude writes C:\ as //c/.
  const onDrives = paths.patterns.flatMap((pattern) =>
    /^\/[a-z]\//i.test(pattern) ? `${pattern[1]}:${pattern.slice(2)}` : [],
  );
  return { ...paths, patterns: [...paths.patterns, ...(verdict === "allow" ? [] : onDrives)] };
}

function settingsPaths(glob: string, verdict: Verdict, starts: string[]): Paths {
  const each = starts.map((start) => beneath(start, glob, true, verdict));
  if (each.length === 1 && each[0]) return each[0];
  const inexact = "one slash starts at the project, or at the user's settings, and this file lies in neither";
  return { patterns: verdict === "allow" ? [] : each.flatMap(({ patterns }) => patterns), inexact };
}

/** `starts` are the folders at which a path with one leading slash could start. */
export function pathsOf(written: string, verdict: Verdict, starts: string[]): Paths {
  if (written.startsWith("!"))
    return { patterns: [], inexact: "an exception with ! is not carried over, so the rules before it hold whole" };
  if (written.startsWith("//")) return absolutePaths(written.slice(2), verdict);
  if (written.startsWith("~/")) return beneath("~/", written.slice(2), true, verdict);
  if (written.startsWith("/")) return settingsPaths(written.slice(1), verdict, starts);
  if (/^[a-z]:[\\/]/i.test(written))
    return beneath(`${written.slice(0, 2)}/`, written.slice(3).replaceAll("\\", "/"), true, verdict);
  // Claude finds ./name at any depth too, but documents it as the workspace's own.
  const isAnchored = verdict === "allow" && written.startsWith("./") && !written.includes("*");
  return beneath("", written, isAnchored, verdict);
}

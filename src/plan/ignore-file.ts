// What a `.gitignore` says of a path. It may have thousands of lines, so each is filed under something that its paths
// must hold, and only a few are tried on any one path.

import { plain, STAR } from "../pattern/alphabet.ts";
import type { Pattern, Shape } from "../pattern/pattern.ts";
import { compile, matches, sequence, withWildcards } from "../pattern/pattern.ts";

interface Line {
  number: number;
  isException: boolean;
  isForFolders: boolean;
  /** The pattern for each name in a path. `undefined` is `**`. */
  names: (Pattern | undefined)[];
}

/** Gives the last line that matches a path's names: whether it ignores it. `tried` counts the work. */
export type IgnoreFile = (names: readonly string[], isFolder: boolean, work: { tried: number }) => boolean | undefined;

const MOST_FORMS = 64;
const PIECE = /\\.|\[[!^]?\]?[^\]]*\]|\{[^}]*\}|\*+|\?|[^\\[{*?]+|./gs;
const isLiteral = (name: string): boolean => !/[\\[{*?]/.test(name);
const endingOf = (name: string): string => `*${name.slice(name.lastIndexOf("."))}`;

/** Nothing, for a piece that programs read in different ways. */
function choicesFor(piece: string): string[] | undefined {
  if (/^[*?]/.test(piece)) return [withWildcards(piece)];
  if (piece.startsWith("\\")) return [plain(piece.slice(1))];
  if (!/^[[{]/.test(piece)) return [plain(piece)];
  if (!/^\[\w(-\w)?(\w(-\w)?)*\]$/.test(piece)) return undefined;
  const member = new RegExp(piece.replace(/(\w)-(\w)/g, (range, from, to) => (from <= to ? range : "")));
  return Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).filter((one) => member.test(one));
}

/** Where it is unsure, an exception matches more, and any other line nothing. */
function shapeOf(name: string, isException: boolean): Shape {
  let forms: Shape = [""];
  for (const piece of name.match(PIECE) ?? []) {
    const choices = choicesFor(piece);
    const isSure = choices && choices.length * forms.length <= MOST_FORMS;
    forms = sequence(forms, isSure ? choices : isException ? [STAR] : []);
  }
  return forms;
}

/** The patterns are matched from their ends, with the usual return to the latest `**`. */
function fits(patterns: Line["names"], names: readonly string[]): boolean {
  let [at, place, starAt, starPlace] = [patterns.length - 1, names.length - 1, -1, 0];
  while (place >= 0) {
    const pattern = patterns[at];
    if (at >= 0 && !pattern) [starAt, starPlace] = [at--, place];
    else if (pattern && matches(pattern, names[place] ?? "")) [at, place] = [at - 1, place - 1];
    else if (starAt >= 0) [at, place] = [starAt - 1, --starPlace];
    else return false;
    if (starAt === 0) return true;
  }
  return patterns.slice(0, at + 1).every((pattern) => !pattern);
}

/** With `skipsPaths`, lines that ignore a path, and not just a name, are left out. */
export function readIgnoreFile(text: string, skipsPaths = false): IgnoreFile {
  const filed = new Map<string, (() => Line)[]>();
  for (const [number, written] of text.split(/\r?\n/).entries()) {
    const [, bang, pattern = "", slash] = /^(?!#)(!?)(.*?)(\/?)(?<!\\) *$/s.exec(written) ?? [];
    const names = (pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`)
      .replace(/\/\*\*$/, "/**/*")
      .split("/");
    if (pattern === "" || (skipsPaths && !bang && (names.length !== 2 || names[0] !== "**"))) continue;
    const ending = endingOf(names.at(-1) ?? "");
    const key = names.findLast(isLiteral) ?? (ending.startsWith("*.") && isLiteral(ending.slice(1)) ? ending : "*");
    let line: Line | undefined;
    const read = (): Line =>
      (line ??= {
        number,
        isException: bang === "!",
        isForFolders: slash === "/",
        names: names.map((name) => (name === "**" ? undefined : compile(shapeOf(name, bang === "!")))),
      });
    if (!filed.get(key)?.push(read)) filed.set(key, [read]);
  }
  return (names, isFolder, work) => {
    let last: Line | undefined;
    for (const key of ["*", endingOf(names.at(-1) ?? ""), ...names]) {
      for (const read of filed.get(key) ?? []) {
        const line = read();
        work.tried++;
        if (line.number > (last?.number ?? -1) && (isFolder || !line.isForFolders) && fits(line.names, names))
          last = line;
      }
    }
    return last && !last.isException;
  };
}

// The files that git's operands name: pathspecs, and objects such as `HEAD:src/a.ts`.

import type { Tree } from "../model/call.ts";
import { HERE, uses, without } from "./_helpers.ts";
import type { Access, FileUse, Invocation } from "./_record.ts";
import { literalWord, type Word } from "./_words.ts";

const EXCLUSION = /^:(\/?[!^]|\([^)]*\bexclude\b)/;
const MAGIC = /^:(\([^)]*\)|\/*:?)/;
/** All that comes before the path in an object's name. A colon between braces belongs to a date or a search. */
const REVISION = /^(:[0-3]:|(?!:[(/!^])([^:{]|\{[^}]*\})*:)/;

const hereIfEmpty = (word: Word): Word => (word.text === "" ? HERE : word);

export const pathsOf = (pathspecs: readonly Word[]): Word[] =>
  pathspecs.filter(({ text }) => !EXCLUSION.test(text)).map((word) => hereIfEmpty(without(word, MAGIC)));

const namesObject = ({ template }: Word): boolean => REVISION.test(template);

/** The path of each `REVISION:path`. */
export const objectPaths = (operands: readonly Word[]): Word[] =>
  operands.filter(namesObject).map((word) => hereIfEmpty(without(word, REVISION)));

/** For `[REVISION…] [--] [PATH…]`. Without the dashes, any operand may be a path. */
export function revisionsAndPaths({ operands, beforeDashes }: Invocation, access: Access): FileUse[] {
  const paths =
    beforeDashes === undefined ? operands.filter((word) => !namesObject(word)) : operands.slice(beforeDashes);
  return [...uses("read", objectPaths(operands.slice(0, beforeDashes))), ...uses(access, pathsOf(paths))];
}

/** What a search of one path goes through. Git's own wildcards match across folders. */
export function searched(word: Word, tree: Tree): FileUse {
  const wildcard = word.computed ? -1 : word.text.search(/[*?[]/);
  if (wildcard === -1) return { word, access: "read", tree };
  const folder = word.text.slice(0, word.text.lastIndexOf("/", wildcard) + 1);
  const ending = /\*\.\w+$/.exec(word.text)?.[0];
  return {
    word: hereIfEmpty(literalWord(folder)),
    access: "read",
    tree: ending ? { ...tree, include: [ending] } : tree,
  };
}

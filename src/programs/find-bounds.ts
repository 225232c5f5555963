// Which files can reach each of find's actions, as far as their names tell.

import type { Tree } from "../model/call.ts";
import { allSimple, isSimple } from "./_search.ts";
import { RUNNING, type Term, WRITING } from "./find-expression.ts";

const ACTIONS = [...RUNNING, ...WRITING, "-delete", "-print", "-print0", "-printf", "-ls"];
const MOST_TERMS = 200;

interface Walk {
  /** The terms left, last first. */
  rest: Term[];
  /** The bound at each action. */
  reached: Tree[];
}

function either(one: Tree, other: Tree): Tree {
  const shared = (a: string[] = [], b: string[] = []): string[] => a.filter((glob) => b.includes(glob));
  return {
    include: one.include && other.include && [...new Set([...one.include, ...other.include])],
    exclude: shared(one.exclude, other.exclude),
    excludeFolders: shared(one.excludeFolders, other.excludeFolders),
  };
}

function accept({ rest }: Walk, ...names: string[]): boolean {
  return names.includes(rest.at(-1)?.name ?? "") && rest.pop() !== undefined;
}

const literalValue = (term?: Term): string => (term?.values[0]?.computed === false ? term.values[0].text : "");

function excluding(term: Term | undefined, bound: Tree): Tree {
  const glob = literalValue(term);
  const folder = /^\*\/([^*?]+)\/\*$/.exec(glob)?.[1] ?? "";
  if (term?.name === "-name" && isSimple(glob)) return { ...bound, exclude: [...(bound.exclude ?? []), glob] };
  if (term?.name !== "-path" || !isSimple(folder)) return bound;
  return { ...bound, excludeFolders: [...(bound.excludeFolders ?? []), folder] };
}

// Each `read…` takes the files that can reach a part of the expression, and returns those that can pass it.

function readTerm(walk: Walk, bound: Tree): Tree {
  if (accept(walk, "!", "-not")) {
    const negated = walk.rest.at(-1);
    readTerm(walk, bound);
    return excluding(negated, bound);
  }
  if (accept(walk, "(")) {
    const inner = readList(walk, bound);
    accept(walk, ")");
    return inner;
  }
  const term = walk.rest.pop();
  if (ACTIONS.includes(term?.name ?? "")) walk.reached.push(bound);
  return term?.name === "-name" ? { ...bound, include: bound.include ?? allSimple([literalValue(term)]) } : bound;
}

function readAll(walk: Walk, bound: Tree): Tree {
  let narrowed = bound;
  while (!["-o", "-or", ",", ")", undefined].includes(walk.rest.at(-1)?.name)) narrowed = readTerm(walk, narrowed);
  return narrowed;
}

function readAny(walk: Walk, bound: Tree): Tree {
  let widened = readAll(walk, bound);
  while (accept(walk, "-o", "-or")) widened = either(widened, readAll(walk, bound));
  return widened;
}

function readList(walk: Walk, bound: Tree): Tree {
  let widened = readAny(walk, bound);
  while (accept(walk, ",")) widened = either(widened, readAny(walk, bound));
  return widened;
}

/** The files that reach any action. With none, those that pass the whole expression are printed. */
export function boundOf(terms: readonly Term[]): Tree {
  if (terms.length > MOST_TERMS) return {};
  const walk: Walk = { rest: [...terms].reverse(), reached: [] };
  const passing = readList(walk, {});
  if (walk.rest.length > 0) return {};
  return walk.reached.length > 0 ? walk.reached.reduce(either) : passing;
}

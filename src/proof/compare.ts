// Finds every region of text for which one table is looser than another. With none, no check on it can be looser.

import { diffArrays } from "diff";
import { RANK } from "../model/verdict.ts";
import { type Budget, spend } from "../pattern/budget.ts";
import { indexByStart } from "../pattern/index-by-start.ts";
import { ANYTHING, overlap, type Pattern } from "../pattern/pattern.ts";
import { anyBetween } from "../pattern/search.ts";
import { NO_OBJECTION } from "../policy/rows.ts";
import type { List, Row, Table } from "../policy/table.ts";

/** The texts that match all of `must` and none of `mustNot`. */
export interface Texts {
  must: Pattern[];
  mustNot: Pattern[];
}

/** Texts, at least one, that went from one row to a looser one. */
export interface Region extends Texts {
  from: Row;
  to: Row;
}

const LONGEST_EDIT = 1000;
const OVERLAP_STEPS = 3;

const sourceOf = ({ isLocal, rule }: Row): string => (isLocal ? JSON.stringify([rule?.pattern, rule?.exact]) : "");
const isSameRow = (a: Row, b: Row): boolean =>
  a.rank === b.rank && a.pattern.key === b.pattern.key && sourceOf(a) === sourceOf(b);
const areSame = <T>(a: readonly T[], b: readonly T[], isSame: (a: T, b: T) => boolean): boolean =>
  a.length === b.length && a.every((item, index) => isSame(item, b[index] as T));
const isSameList = (a: List, b: List): boolean => areSame(a.rows, b.rows, isSameRow);
export const isSameTable = (a: Table, b: Table): boolean => areSame(a.lists, b.lists, isSameList);

/** A list's rows from its last catch-all on, ready to be searched. */
function prepare({ rows: all }: List, budget: Budget) {
  const rows = all.slice(all.findLastIndex(({ pattern }) => pattern === ANYTHING));
  const near = indexByStart(rows.map(({ pattern }) => pattern));
  const lastPlaces = new Map(rows.map(({ pattern }, place) => [pattern.key, place]));
  return {
    rows,
    /** Whether this very pattern comes after that place, which therefore cannot decide its texts. */
    repeatsAfter: (place: number, { key }: Pattern): boolean => (lastPlaces.get(key) ?? -1) > place,
    /** The rows after a place that overlap all the patterns. */
    meeting(patterns: Pattern[], after = -1): [Row, number][] {
      const [fewest = []] = patterns
        .filter((pattern) => pattern !== ANYTHING)
        .map(near)
        .sort((a, b) => a.length - b.length);
      const places = (patterns.some((pattern) => pattern !== ANYTHING) ? fewest : [...rows.keys()]).filter(
        (place) => place > after,
      );
      spend(budget, OVERLAP_STEPS * places.length);
      return places
        .map((place): [Row, number] => [rows[place] as Row, place])
        .filter(([row]) => patterns.every((pattern) => overlap(pattern, row.pattern)));
    },
  };
}

type Prepared = ReturnType<typeof prepare>;

/** The places of the rows that are not in both lists in the same order. */
function changedPlaces(before: Row[], after: Row[]): [Set<number>, Set<number>] {
  const changed: [Set<number>, Set<number>] = [new Set(before.keys()), new Set(after.keys())];
  let [old, now] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after, {
    comparator: isSameRow,
    maxEditLength: LONGEST_EDIT,
  }) ?? []) {
    for (let offset = 0; offset < count && !added && !removed; offset++) {
      changed[0].delete(old + offset);
      changed[1].delete(now + offset);
    }
    old += added ? 0 : count;
    now += removed ? 0 : count;
  }
  return changed;
}

/** Where two unchanged rows decide a text, they are the same row. So each difference has a changed row on one side. */
function* pairsToTry(before: Prepared, after: Prepared): Generator<[number, number]> {
  const [gone, added] = changedPlaces(before.rows, after.rows);
  for (const old of gone) {
    const { rank, pattern } = before.rows[old] as Row;
    if (rank > RANK.allow) for (const [, now] of after.meeting([pattern])) yield [old, now];
  }
  for (const now of added) {
    const { rank, pattern } = after.rows[now] as Row;
    if (rank < RANK.deny) for (const [, old] of before.meeting([pattern])) if (!gone.has(old)) yield [old, now];
  }
}

/** Narrows the texts to those for which each of these lists is looser than `from` too. Nothing, if none are left. */
function narrow(texts: Texts, from: Row, [list, ...others]: readonly List[], budget: Budget): Texts | undefined {
  if (!anyBetween(texts.must, texts.mustNot, budget)) return undefined;
  if (!list) return texts;
  const rows = list.rows.filter((row) => texts.must.every((pattern) => overlap(pattern, row.pattern)));
  for (const [place, row] of rows.entries()) {
    if (row.rank >= from.rank) continue;
    const strict = rows.slice(place + 1).flatMap((later) => (later.rank < from.rank ? [] : later.pattern));
    const left = narrow(
      { must: [...texts.must, row.pattern], mustNot: [...texts.mustNot, ...strict] },
      from,
      others,
      budget,
    );
    if (left) return left;
  }
  return undefined;
}

export function* looserRegions(
  before: Table,
  after: Table,
  isWanted: (from: Row, to: Row) => boolean,
  budget: Budget,
): Generator<Region> {
  const counterparts = new Map(after.lists.map((list) => [list.id, list]));
  for (const list of before.lists) {
    const counterpart = counterparts.get(list.id) ?? { id: "", rows: [NO_OBJECTION] };
    if (isSameList(list, counterpart)) continue;
    const [old, now] = [prepare(list, budget), prepare(counterpart, budget)];
    for (const [oldPlace, newPlace] of pairsToTry(old, now)) {
      const [from, to] = [old.rows[oldPlace] as Row, now.rows[newPlace] as Row];
      if (to.rank >= from.rank || !isWanted(from, to)) continue;
      if (now.repeatsAfter(newPlace, from.pattern) || old.repeatsAfter(oldPlace, to.pattern)) continue;
      const must = [from.pattern, to.pattern];
      const later = [...old.meeting(must, oldPlace), ...now.meeting(must, newPlace)];
      const mustNot = [...new Map(later.map(([{ pattern }]) => [pattern.key, pattern])).values(), ...before.never];
      const objects = (row: Row): boolean => row.rank >= from.rank && overlap(row.pattern, from.pattern);
      spend(budget, OVERLAP_STEPS * after.lists.length);
      const others = after.lists.filter((other) => other !== counterpart && other.rows.some(objects));
      const texts = narrow({ must, mustNot }, from, others, budget);
      if (texts) yield { from, to, ...texts };
    }
  }
}

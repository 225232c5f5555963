// The proof rests on this: a stricter input never gives a looser result.
import { expect, test } from "vitest";
import { RANK } from "../../src/model/verdict.ts";
import { ANYTHING } from "../../src/pattern/pattern.ts";
import { atMostAsk, doubt, lazy, liftAsk, lookup, loosest, strictest, worstCase } from "../../src/plan/check.ts";
import { evaluate } from "../../src/policy/evaluate.ts";
import { tableOfLists } from "../../src/policy/table.ts";
import { sequences } from "../support/index.ts";

/** Each table here is named for the rank that it always gives. */
const tables = ({ name }) => tableOfLists([{ id: "", rows: [{ pattern: ANYTHING, rank: RANK[name] }] }]);
const NAMES = Object.keys(RANK);
const IN_ORDER = NAMES.map((name) => lookup(name, ""));
const rank = (check) => evaluate(check, tables).rank;

test("each kind of leaf gives its table's rank", () => {
  const ranks = Object.values(RANK);
  expect(IN_ORDER.map(rank)).toEqual(ranks);
  expect(NAMES.map((name) => rank(worstCase({ name }, () => ["a"])))).toEqual(ranks);
  expect(NAMES.map((name) => rank(lazy({ name }, () => [lookup(name, "")])))).toEqual(ranks);
  expect(rank(doubt("why"))).toBe(RANK.doubt);
});

test("a lazy check is not written where its table cannot object", () => {
  expect(rank(lazy({ name: "allow" }, () => expect.fail("it was written")))).toBe(RANK.allow);
});

test.each([
  ["strictest", 3, strictest, 6],
  ["loosest", 3, loosest, 6],
  ["atMostAsk", 1, ([check]) => atMostAsk(check, () => "why"), 3],
  ["liftAsk", 2, ([check, by]) => liftAsk(check, by), 6],
])("%s is monotone in each of its inputs", (_, arity, combine, results) => {
  const inputs = sequences(Object.values(RANK), arity).filter(({ length }) => length === arity);
  const resultOf = (ranks) => rank(combine(ranks.map((at) => IN_ORDER[at])));
  const falls = inputs.flatMap((low) =>
    inputs.filter((high) => low.every((at, index) => at <= high[index]) && resultOf(high) < resultOf(low)),
  );
  expect(falls).toEqual([]);
  expect(new Set(inputs.map(resultOf)).size).toBe(results);
});

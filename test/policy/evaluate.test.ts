// The proof rests on this: a stricter input never gives a looser result.
import { expect, test } from "vitest";
import { ANYTHING } from "../../src/pattern/pattern.ts";
import { atMostAsk, doubt, lazy, liftAsk, lookup, loosest, strictest, worstCase } from "../../src/plan/check.ts";
import { evaluate } from "../../src/policy/evaluate.ts";
import { rankOf } from "../../src/policy/rules.ts";
import { sequences } from "../support/index.ts";

/** Each table here is named for the verdict that it always gives. */
const tables = ({ name }) => ({
  lists: [{ id: "", rows: [{ pattern: ANYTHING, verdict: name }] }],
  never: [],
  isSilent: name === "allow",
});
const IN_ORDER = [lookup("allow", ""), lookup("ask", ""), doubt("why"), lookup("deny", "")];
const rank = (check) => rankOf(evaluate(check, tables, { steps: 1000 }));

test("each kind of leaf gives its table's verdict", () => {
  expect(IN_ORDER.map(rank)).toEqual([0, 1, 2, 3]);
  const names = ["allow", "ask", "deny"];
  expect(names.map((name) => rank(worstCase({ name }, () => ["a"])))).toEqual([0, 1, 3]);
  expect(names.map((name) => rank(lazy(name, () => [lookup(name, "")])))).toEqual([0, 1, 3]);
});

test.each([
  ["strictest", 3, strictest, 4],
  ["loosest", 3, loosest, 4],
  ["atMostAsk", 1, ([check]) => atMostAsk(check, () => "why"), 2],
  ["liftAsk", 2, ([check, by]) => liftAsk(check, by), 4],
])("%s is monotone in each of its inputs", (_, arity, combine, results) => {
  const inputs = sequences([0, 1, 2, 3], arity).filter(({ length }) => length === arity);
  const resultOf = (ranks) => rank(combine(ranks.map((at) => IN_ORDER[at])));
  const falls = inputs.flatMap((low) =>
    inputs.filter((high) => low.every((at, index) => at <= high[index]) && resultOf(high) < resultOf(low)),
  );
  expect(falls).toEqual([]);
  expect(new Set(inputs.map(resultOf)).size).toBe(results);
});

import { expect, test } from "vitest";
import { expandBraces, expandGlob } from "../../src/base/braces.ts";

test.each([
  ["*.{js,ts}", ["*.js", "*.ts"], ["*.js", "*.ts"]],
  ["{a,{b,c}}", ["a", "b", "c"], ["a", "b", "c"]],
  ["{.env}", ["{.env}"], [".env"]],
  ["{{name}}/a", ["{{name}}/a"], ["name/a"]],
  ["{1..3}", ["1", "2", "3"], ["1..3"]],
  ["{,a}", ["a"], ["", "a"]],
  ["src\\{.env,%41}", ["src{.env,%41}"], ["src\\.env", "src\\%41"]],
  ["{a,b}{c,d}", undefined, undefined],
])("with at most three names, %s is %j to bash and %j as a glob", (text, names, globs) => {
  expect([expandBraces(text, 3), expandGlob(text, 3)]).toEqual([names, globs]);
});

test("a list that the package cuts short is no answer", () => {
  expect(expandBraces(`{a,b,c}${"x".repeat(1_500_000)}`, 3)).toBeUndefined();
});

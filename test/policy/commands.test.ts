import { expect, test } from "vitest";
import { casePolicy, fixture, judgementOf, read, STRICT } from "../support/index.ts";

let policy;
const cases = read(fixture("cases/commands.txt"))
  .split("\n")
  .flatMap((row) => {
    policy = /^\[(\w+)\]$/.exec(row)?.[1] ?? policy;
    const [, verdicts, line] = /^([a-z|]+) +(.*)$/.exec(row) ?? [];
    return line ? [{ policy, verdicts: verdicts.split("|"), line }] : [];
  });

test("every line is read", () => expect(cases).toHaveLength(81));

test.each(cases)("$policy: $line", ({ policy: name, verdicts, line }) => {
  const { verdict, reason } = judgementOf(name === "starter" ? STRICT : casePolicy(name), line);
  expect(verdicts, reason).toContain(verdict);
  expect(reason).not.toMatch(/^$|could not judge/);
});

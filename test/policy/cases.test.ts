import { describe, expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { dialectOf, readCall } from "../../src/agents/registry.ts";
import { judge } from "../../src/policy/judge.ts";
import { casePolicy, fixture, jsonLines, read, SHOP } from "../support/index.ts";

const cases = jsonLines(read(fixture("cases/cases.jsonl")));

describe.each(["fx", "an unknown agent"])("as sent by %s", (agent) => {
  test.each(cases)("$id: $why", ({ policy, kind, rawInput, expect: verdict }) => {
    const judgement = judge(casePolicy(policy), planCall(readCall(dialectOf(agent), { kind, rawInput }), SHOP));
    expect(judgement.verdict, judgement.reason).toBe(verdict);
    expect(judgement.reason).not.toMatch(/^$|could not judge/);
  });
});

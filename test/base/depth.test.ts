import { expect, test } from "vitest";
import { parseDocument } from "../../src/base/jsonc.ts";
import { importText } from "../../src/recording/import/import.ts";
import { governorWith } from "../support/governor.ts";
import { asking, policyOf } from "../support/index.ts";

const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

test("a file may nest 500 deep, and stray brackets hide no depth", () => {
  expect(parseDocument(nested(500), "f").root.type).toBe("array");
  expect(() => parseDocument(nested(501), "f")).toThrow("nested too deeply");
  expect(() => parseDocument("[},".repeat(100_000), "f")).toThrow("nested too deeply");
});

test("so may a row of a Zed log", () => {
  const log = (depth) => `[{"_direction": "incoming", "method": "a", "params": ${nested(depth - 1)}}]`;
  expect(importText(log(500), "log").records).toHaveLength(1);
  for (const depth of [501, 100_000]) expect(() => importText(log(depth), "log")).toThrow("nested too deeply");
});

test.each([
  [{ kind: "execute", rawInput: { command: "ls", more: "DEEP" } }, 500, "allow"],
  [{ kind: "execute", rawInput: { command: "ls", more: "DEEP" } }, 501, "ask"],
  [{ kind: "execute", rawInput: { command: "git push", more: "DEEP" } }, 100_000, "deny"],
  [{ name: "mcp_a_b", rawInput: { more: "DEEP" } }, 500, "allow"],
  [{ name: "mcp_a_b", rawInput: { more: "DEEP" } }, 100_000, "ask"],
])("the call %j, %i deep, gets %s", (call, depth, verdict) => {
  const session = governorWith({ policy: policyOf({ "*": "allow", bash: { "git push": "deny" } }), unattended: true });
  session.feed("agent", JSON.stringify(asking(1, call)).replace('"DEEP"', nested(depth - 2)));
  expect(session.events("decision")).toMatchObject([{ verdict }]);
});

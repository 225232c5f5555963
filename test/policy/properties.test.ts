import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeFields } from "../../src/acp/tracker.ts";
import { planCall } from "../../src/agents/planning.ts";
import { AGENTS, dialectOf, readCall } from "../../src/agents/registry.ts";
import { judge } from "../../src/policy/judge.ts";
import { casePolicy, judgementOf, runs, SHOP, verdictOf } from "../support/index.ts";
import { linesRunning, shellSoup } from "../support/shell-lines.ts";

const [open, files, guarded] = ["open", "files", "guarded"].map(casePolicy);

test("a denied command is denied in any spelling and any nesting", () => {
  const property = fc.property(linesRunning(["git", "push"], ["ls", "echo a", "cat"]), (line) => {
    expect(verdictOf(open, line)).toBe("deny");
  });
  fc.assert(property, runs(2000));
});

test("a denied command before any text at all is never allowed", () => {
  const property = fc.property(fc.constantFrom("; ", "\n", " && ", " | ", " & "), shellSoup, (joint, rest) => {
    expect(verdictOf(open, `git push${joint}${rest}`)).not.toBe("allow");
  });
  fc.assert(property, runs(3000));
});

test("equivalent spellings of a path agree", () => {
  const path = fc.array(fc.constantFrom("src", "generated", "docs", "secrets", ".env", "a.ts", "data"), {
    minLength: 1,
    maxLength: 4,
  });
  const root = fc.constantFrom("", "./", " ", "/home/dev/shop/", "~/shop/", "../shop/", "//home/./dev/x/../shop//");
  const joint = fc.constantFrom("/", "//", "/./", "/x/../");
  const property = fc.property(
    path,
    root,
    joint,
    fc.constantFrom("", "/", " ", "/."),
    fc.constantFrom("edit", "read", "delete_file", "grep"),
    (names, start, slash, end, category) => {
      expect(judgementOf(files, start + names.join(slash) + end, category).reason).toBe(
        judgementOf(files, names.join("/"), category).reason,
      );
    },
  );
  fc.assert(property, runs(1000));
});

test("no command makes the engine fail", () => {
  const property = fc.property(fc.oneof(shellSoup, fc.string({ unit: "binary" })), (line) => {
    expect(judgementOf(guarded, line).reason).not.toMatch(/^$|could not judge/);
  });
  fc.assert(property, runs(4000));
});

test("no request makes the engine fail", () => {
  const key = fc.constantFrom(
    "command",
    "args",
    "action",
    "cwd",
    "path",
    "source",
    "new_path",
    "changes",
    "url",
    "write",
    "monitor",
    "type",
    "move_path",
    "__proto__",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("exec", "write", "diff", "update", "", "a", null, 1),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 4 }),
    ),
  }));
  const label = fc.constantFrom(
    "execute",
    "edit",
    "move",
    "fetch",
    "other",
    "constructor",
    "copy_file a",
    "broader file access:",
    7,
  );
  const toolCall = fc.record(
    { kind: label, title: label, name: label, rawInput: value, content: value, locations: value },
    { requiredKeys: [] },
  );
  const property = fc.property(fc.constantFrom(...AGENTS, dialectOf("")), toolCall, (dialect, fields) => {
    expect(judge(guarded, planCall(readCall(dialect, mergeFields({}, fields)), SHOP)).reason).not.toMatch(
      /^$|could not judge/,
    );
  });
  fc.assert(property, runs(3000));
});

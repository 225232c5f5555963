// Codex's `.rules` files. A rule names a command's first words, and the strictest match wins.
import { isStringList, lookUp } from "../../base/json.ts";
import type { Verdict } from "../../model/verdict.ts";
import { POLICY_LIMITS } from "../../policy/parse.ts";
import { joined, type NativeRule, type RuleReader, targetsOf, unread } from "../rule-reader.ts";
import { commandsStartingWith } from "../rule-targets.ts";
import { callsIn, type StarlarkCall, type Value } from "./starlark.ts";

const DECISIONS: Record<string, Verdict> = { allow: "allow", prompt: "ask", forbidden: "deny" };

function argumentsOf(
  { name, positional, named, fail }: StarlarkCall,
  parameters: string[],
): Record<string, Value | undefined> {
  const stray = [...named.keys()].find((parameter) => !parameters.slice(positional.length).includes(parameter));
  if (stray) fail(`${name} cannot take "${stray}" here. Its arguments are ${parameters.join(", ")}`);
  return Object.fromEntries(
    parameters.map((parameter, index) => [parameter, positional[index] ?? named.get(parameter) ?? undefined]),
  );
}

function verdictOf({ fail }: StarlarkCall, decision: Value | undefined): Verdict {
  const verdict = typeof decision === "string" ? lookUp(DECISIONS, decision) : undefined;
  return verdict ?? fail('the decision is not one of Codex\'s. Write "allow", "prompt" or "forbidden"');
}

const reasonOf = (justification: Value | undefined): string | undefined =>
  typeof justification === "string" ? justification : undefined;

const spelled = (value: Value | undefined): string =>
  Array.isArray(value) ? `[${value.map(spelled).join(", ")}]` : JSON.stringify(value);

function prefixRule(call: StarlarkCall, file: string): NativeRule {
  const {
    pattern,
    decision = "allow",
    justification,
  } = argumentsOf(call, ["pattern", "decision", "match", "not_match", "justification"]);
  const choices = Array.isArray(pattern) ? pattern.map((word) => (Array.isArray(word) ? word : [word])) : [];
  if (choices.length === 0 || !choices.every(isStringList) || choices.some((words) => words.length === 0))
    return call.fail('the pattern needs words, or lists of them. Write it as pattern=["git", ["push", "reset"]]');
  if (choices.reduce((product, { length }) => product * length, 1) > POLICY_LIMITS.rules)
    call.fail(`its choices come to over the limit of ${POLICY_LIMITS.rules} rules. Give fewer`);
  const verdict = verdictOf(call, decision);
  const prefixes = choices.reduce<string[][]>(
    (starts, words) => starts.flatMap((start) => words.map((word) => [...start, word])),
    [[]],
  );
  return {
    origin: {
      file,
      line: call.line,
      written: `${decision} ${spelled(pattern)}`,
    },
    verdict,
    reason: reasonOf(justification),
    ...joined(prefixes.map((words) => commandsStartingWith(words, verdict))),
  };
}

function networkRule(call: StarlarkCall, file: string): NativeRule {
  const { host, protocol, decision, justification } = argumentsOf(call, [
    "host",
    "protocol",
    "decision",
    "justification",
  ]);
  if (typeof host !== "string") return call.fail('the rule needs a host. Write it as host="example.com"');
  const verdict = verdictOf(call, decision === "deny" ? "forbidden" : decision);
  return {
    origin: { file, line: call.line, written: `${decision} ${protocol} to ${host}` },
    verdict,
    reason: reasonOf(justification),
    targets: verdict === "allow" ? [] : targetsOf(["web_fetch"], [`domain:${host.trim().replace(/\.?(:\d+)?$/, "")}`]),
    inexact: "a policy knows hosts, and not protocols",
  };
}

function ruleOf(call: StarlarkCall, file: string): NativeRule {
  if (call.name === "prefix_rule") return prefixRule(call, file);
  if (call.name === "network_rule") return networkRule(call, file);
  if (call.name !== "host_executable") call.fail(`${call.name} is not one of Codex's rules. Write prefix_rule`);
  const { name } = argumentsOf(call, ["name", "paths"]);
  return unread(
    { file, line: call.line, written: `host_executable ${name}` },
    "an ask or a deny meets a program at any path, and an allow at none",
  );
}

export const ruleReader: RuleReader = {
  id: "codex",
  name: "Codex rules",
  recognises: ({ file, text, document }) =>
    !document && (/\b(prefix_rule|network_rule|host_executable)\s*\(/.test(text) || file.endsWith(".rules")),
  read: ({ file, text }) => ({ unordered: callsIn(text, file).map((call) => ruleOf(call, file)) }),
};

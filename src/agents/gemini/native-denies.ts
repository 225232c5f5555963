// A policy's denies as a policy file of Gemini's, which holds in a folder that it does not trust.

import type { JsonObject } from "../../base/json.ts";
import { inlineToml } from "../../base/toml.ts";
import { spellOut } from "../../pattern/pattern.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import type { NativeDeny } from "../firm-denies.ts";
import { firmDenies, firmToolDenies, isPlainPattern, leadingWords, reasonOf, writtenAs } from "../firm-denies.ts";
import { HIGHEST_PRIORITY } from "./launch.ts";

function commands(rule: Rule): JsonObject[] {
  const commandPrefix = leadingWords(rule)?.join(" ");
  return commandPrefix ? [{ toolName: "run_shell_command", commandPrefix }] : [];
}

/** It matches the arguments' JSON, where a path stands as the model wrote it. */
function paths(toolName: string[], rule: Rule): JsonObject[] {
  if (!isPlainPattern(rule) || /^~|^\/\*|(^|\/)\.\.(\/|$)/.test(rule.pattern)) return [];
  return spellOut(rule.pattern).map((form) => {
    const path = form.replace(/[.+]/g, "\\$&").replace(/\*+/g, '[^"]*');
    return { toolName, argsPattern: `"file_path":"${path}"` };
  });
}

function tableOf(rule: Rule, conditions: JsonObject): string {
  // At a lower priority, a project's `tools.allowed` would win.
  const fields = { ...conditions, decision: "deny", priority: HIGHEST_PRIORITY, denyMessage: reasonOf(rule) };
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${inlineToml(value)}`);
  return ["\n[[rule]]", ...lines].join("\n");
}

export function nativeDenies(policy: Policy): NativeDeny[] {
  const each = (rules: Rule[], conditionsOf: (rule: Rule) => JsonObject[]): NativeDeny[] =>
    writtenAs(rules, (rule) => conditionsOf(rule).map((conditions) => tableOf(rule, conditions)));
  return [
    ...each(firmDenies(policy, "bash"), commands),
    ...each(firmDenies(policy, "read"), (rule) => paths(["read_file"], rule)),
    ...each(firmDenies(policy, "edit"), (rule) => paths(["write_file", "replace"], rule)),
    ...each(firmDenies(policy, "web_fetch"), ({ pattern }) => (pattern === "*" ? [{ toolName: "web_fetch" }] : [])),
    ...each(firmToolDenies(policy), ({ key }) => [{ toolName: key.replaceAll("__", "_") }]),
  ];
}

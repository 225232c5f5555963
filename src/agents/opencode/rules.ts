// OpenCode's `opencode.json`. The last match wins, and a path outside the project must also pass `external_directory`.
import { basename } from "node:path";
import { type JsonDocument, type JsonNode, type Member, memberNamed, membersOf } from "../../base/jsonc.ts";
import { words } from "../../base/text.ts";
import type { Verdict } from "../../model/verdict.ts";
import { readVerdict } from "../../policy/parse.ts";
import { type NativeRule, type Origin, originOf, type RuleReader, targetsOf } from "../rule-reader.ts";
import { builtIn, FILE_KEYS, LOOKING_KEYS } from "../rule-targets.ts";
import { parseSettings } from "../settings-file.ts";
import { keyMatches, meaningsOf, OUTSIDE, outsidePatterns } from "./rule-tools.ts";

/** Keys that a policy, which also has a `permission`, does not have. */
const OWN_SETTINGS = words("agent default_agent provider plugin instructions small_model autoupdate share mcp");
const OWN_PERMISSIONS = words(`${OUTSIDE} webfetch websearch codesearch doom_loop todoread question`);
const EDITING_TOOLS = ["write", "patch", "apply_patch", "multiedit"];

interface PermissionRule {
  key: string;
  pattern: string;
  verdict: Verdict;
  origin: Origin;
  session?: string;
}

function switchesIn(section: JsonNode): Member[] {
  const tools = memberNamed(section, "tools");
  return tools ? membersOf(tools).filter(({ value }) => value.type === "boolean") : [];
}

/** The rules of the whole file, or of one agent in it. `label` is that section's path, such as `agent.plan.`. */
function entriesIn(file: string, document: JsonDocument, section: JsonNode, label: string): PermissionRule[] {
  const entry = (node: JsonNode, at: JsonNode, key: string, pattern?: string): PermissionRule => {
    const verdict = readVerdict(document, node);
    const written = `${label}${key}${pattern === undefined ? "" : ` "${pattern}"`}: ${verdict}`;
    return { key, pattern: pattern ?? "*", verdict, origin: originOf(file, document, at, written) };
  };
  // The older switches come first, whatever their place in the file.
  const switches = switchesIn(section).map(({ key, keyNode, value }): PermissionRule => {
    const origin = originOf(file, document, keyNode, `${label}tools.${key}: ${value.value}`);
    return {
      key: EDITING_TOOLS.includes(key) ? "edit" : key,
      pattern: "*",
      verdict: value.value ? "allow" : "deny",
      origin,
    };
  });
  const permissions = membersOf(section).filter(({ key }) => key === "permission");
  const rules = permissions.flatMap(({ value: permission }) => {
    if (permission.type !== "object") return entry(permission, permission, "*");
    return membersOf(permission).flatMap(({ key, keyNode, value }) =>
      value.type === "object"
        ? membersOf(value).map((member) => entry(member.value, member.keyNode, key, member.key))
        : entry(value, keyNode, key),
    );
  });
  return [...switches, ...rules];
}

const rulesOf = (entries: PermissionRule[]): NativeRule[] =>
  entries.flatMap(({ key, pattern, ...entry }) =>
    meaningsOf(key, pattern, entry.verdict).map((meaning) => ({ ...entry, ...meaning })),
  );

/** The servers and subagents that are switched off, as the denies that come to the same. */
function switchedOff(file: string, document: JsonDocument): PermissionRule[] {
  const off = (
    section: string,
    flag: string,
    value: boolean,
  ): (Pick<PermissionRule, "verdict" | "origin"> & { name: string })[] =>
    membersOf(document.root)
      .flatMap((member) => (member.key === section ? membersOf(member.value) : []))
      .filter((member) => memberNamed(member.value, flag)?.value === value)
      .map(({ key, keyNode }) => ({
        name: key,
        verdict: "deny",
        origin: originOf(file, document, keyNode, `${section}.${key}.${flag}: ${value}`),
      }));
  return [
    ...off("mcp", "enabled", false).map(({ name, ...rest }) => ({ ...rest, key: `${name}_*`, pattern: "*" })),
    ...off("agent", "disable", true).map(({ name, ...rest }) => ({ ...rest, key: "task", pattern: name })),
  ];
}

/** An allow here only lifts the objection to a folder. What may be done in it is for the tool's own catch-all to say. */
function outsideRules(entries: PermissionRule[], first?: NativeRule): NativeRule[] {
  const catchAllOf = (key: string): Verdict => {
    const name = key === "delete_file" ? "edit" : key;
    return entries.findLast((entry) => entry.pattern === "*" && keyMatches(entry.key, name))?.verdict ?? "allow";
  };
  const allowedKeys = FILE_KEYS.filter((key) => catchAllOf(key) === "allow");
  const bearing = entries.filter(
    ({ key, pattern }) => key === OUTSIDE || (keyMatches(key, OUTSIDE) && /^[*/~$]/.test(pattern)),
  );
  const lastOpening = bearing.findLastIndex(({ pattern, verdict }) => pattern === "*" && verdict === "allow");
  const rules = bearing.slice(lastOpening + 1).map(({ pattern, verdict, origin, session }): NativeRule => {
    const { patterns, inexact } = outsidePatterns(pattern, verdict);
    if (verdict !== "allow") return { origin, verdict, session, inexact, targets: targetsOf(FILE_KEYS, patterns) };
    const stillAsks =
      allowedKeys.length < FILE_KEYS.length
        ? "only the tools that are allowed everywhere are allowed there"
        : undefined;
    return { origin, verdict, session, inexact: inexact ?? stillAsks, targets: targetsOf(allowedKeys, patterns) };
  });
  return first && lastOpening === -1 ? [first, ...rules] : rules;
}

export const ruleReader: RuleReader = {
  id: "opencode",
  name: "OpenCode settings",

  recognises({ file, document }) {
    if (!document) return false;
    const { root } = document;
    const has = (node: JsonNode | undefined, keys: string[]): boolean =>
      node !== undefined && membersOf(node).some(({ key }) => keys.includes(key));
    if (has(root, ["workspaces", "exact", "locked", "permission_mode"])) return false;
    const isNamed = /opencode/.test(memberNamed(root, "$schema")?.value) || /^opencode\.jsonc?$/.test(basename(file));
    const hasSwitches = switchesIn(root).some(({ key }) =>
      [...EDITING_TOOLS, "bash", "edit", "webfetch"].includes(key),
    );
    return isNamed || hasSwitches || has(root, OWN_SETTINGS) || has(memberNamed(root, "permission"), OWN_PERMISSIONS);
  },

  read({ file, text }) {
    const document = parseSettings(text, file);
    const { root } = document;
    const main = memberNamed(root, "default_agent")?.value ?? "build";
    const agents = membersOf(root)
      .filter(({ key }) => key === "agent" || key === "mode")
      .flatMap((section) =>
        membersOf(section.value).map(({ key, value }) => ({
          name: key,
          entries: entriesIn(file, document, value, `${section.key}.${key}.`),
        })),
      );
    const entries = [
      ...entriesIn(file, document, root, ""),
      ...agents.flatMap((agent) => (agent.name === main ? agent.entries : [])),
    ];
    const others = agents
      .filter(({ name }) => name !== main)
      .map(({ name, entries }) => entries.map((entry) => ({ ...entry, session: `for the agent ${name}` })));
    return {
      unordered: rulesOf(switchedOff(file, document)),
      lists: [
        [
          builtIn(file, "OpenCode asks before it reads these", "ask", ["read"], ["*.env", "*.env.*"]),
          builtIn(file, "OpenCode reads these unasked", "allow", ["read"], ["*.env.example"]),
          ...rulesOf(entries),
        ],
        outsideRules(entries, builtIn(file, "OpenCode asks outside the project", "ask", FILE_KEYS, ["/*"])),
        ...others.flatMap((own) => [rulesOf(own), outsideRules(own)]),
      ],
      defaults: [builtIn(file, "OpenCode looks at files unasked", "allow", LOOKING_KEYS)],
    };
  },
};

// Gemini's policy files. The rule with the highest priority wins, even an allow over a deny, and in a tie the earlier.
import { InputError } from "../../base/errors.ts";
import { asArray, asObject, asString, isStringList, type JsonObject, lookUp } from "../../base/json.ts";
import { words } from "../../base/text.ts";
import { inlineToml, parseToml } from "../../base/toml.ts";
import type { Verdict } from "../../model/verdict.ts";
import {
  joined,
  leftOut,
  type Meaning,
  type NativeRule,
  type Origin,
  type RuleFile,
  type RuleReader,
  type Translation,
  targetsOf,
  unread,
} from "../rule-reader.ts";
import { builtIn, commandsStartingWith, LOOKING_KEYS, toolNamed } from "../rule-targets.ts";
import { argumentsMatching, commandsMatching } from "./rule-arguments.ts";
import { dangerGuard, redirectGuard, substitutionGuard } from "./rule-guards.ts";

const DECISIONS: Record<string, Verdict> = { allow: "allow", ask_user: "ask", deny: "deny" };
const KEYS: Record<string, string> = {
  run_shell_command: "bash",
  read_file: "read",
  write_file: "write_file",
  replace: "edit_file",
  list_directory: "list",
  glob: "glob",
  grep_search: "grep",
  search_file_content: "grep",
  web_fetch: "web_fetch",
  google_web_search: "web_search",
  activate_skill: "skill",
};
/** Tools that cannot always be told from others, with the key that covers them all. */
const SHARED_KEYS: Record<string, string> = {
  write_file: "edit",
  replace: "edit",
  read_many_files: "read",
  enter_plan_mode: "switch_mode",
  exit_plan_mode: "switch_mode",
};
const EVERY_TOOL = [...Object.keys(KEYS), "mcp_*"];

const TEXT_FIELDS = words("mcpName subagent argsPattern commandRegex denyMessage deny_message");
const LIST_FIELDS = words("toolName commandPrefix modes");
const OTHER_FIELDS = words(`decision priority interactive toolAnnotations allowRedirection allow_redirection
  allowCommandSubstitution allow_command_substitution name description`);

interface TomlRule {
  verdict: Verdict;
  priority: number;
  tools: string[];
  fields: JsonObject;
}

const listOf = (value: unknown): string[] => [value ?? []].flat() as string[];

function checkEntry(fields: JsonObject, { file, line }: Origin): TomlRule {
  const fail = (problem: string): never => {
    throw new InputError(`${file}:${line}: ${problem}.`);
  };
  const mistyped =
    TEXT_FIELDS.find((name) => typeof (fields[name] ?? "") !== "string") ??
    LIST_FIELDS.find((name) => !isStringList(listOf(fields[name])));
  if (mistyped) fail(`${mistyped} needs text. Put it in quotes`);
  const { decision, priority = 0, mcpName, toolName = mcpName && "*" } = fields;
  const verdict =
    lookUp(DECISIONS, String(decision)) ?? fail('the rule needs a decision. Write "allow", "ask_user" or "deny"');
  if (!toolName) fail('the rule names no tool. Add a toolName, or toolName = "*"');
  if (typeof priority !== "number")
    return fail("the priority is not a number. Write one from 0 to 999, without quotes");
  const tools = listOf(toolName).map((tool) => (mcpName ? `mcp_${mcpName}_${tool}`.replace("*_*", "*") : tool));
  return { verdict, priority, tools, fields };
}

function keysOf(tool: string, { verdict, tools }: TomlRule): Translation {
  const shared = lookUp(SHARED_KEYS, tool);
  const own = lookUp(KEYS, tool);
  if (shared === "edit" && tools.includes("write_file") && tools.includes("replace"))
    return { targets: targetsOf([shared]) };
  const inexact = `${tool} cannot be told from the other "${shared}" tools`;
  if (shared && verdict !== "allow") return { targets: targetsOf([shared]), inexact };
  if (own) return { targets: targetsOf([own]) };
  if (shared) return leftOut(inexact);
  if (/^(\*|mcp_([^*?]+_)?\*|[^*?]*)$/.test(tool)) return toolNamed(tool, verdict);
  const unheeded = "Gemini reads a star only as a whole name, or after mcp_ and a server";
  return verdict === "allow" ? leftOut(unheeded) : { ...toolNamed(tool, verdict), inexact: unheeded };
}

function commandsWithPrefix(prefix: string, verdict: Verdict): Translation {
  const commands = commandsStartingWith(words(prefix), verdict);
  if (prefix === words(prefix).join(" ")) return commands;
  const inexact = "Gemini wants its extra spaces in the command too";
  return verdict === "allow" ? leftOut(inexact) : { ...commands, inexact };
}

function meaningsOf(entry: TomlRule): Meaning[] {
  const { verdict, tools, fields } = entry;
  const { commandPrefix, commandRegex, argsPattern } = fields as Record<string, string | undefined>;
  if (commandPrefix || commandRegex) {
    if (!tools.includes("run_shell_command") && !tools.includes("*"))
      return tools.map((tool) => ({ ...keysOf(tool, entry), condition: "for some commands" }));
    if (!commandPrefix) return [commandsMatching(commandRegex ?? "", verdict)];
    return listOf(commandPrefix).map((prefix) => commandsWithPrefix(prefix, verdict));
  }
  const isAnyArguments = !argsPattern || argsPattern === ".*";
  // Our "*" would also allow tools that Gemini does not have.
  const spellsOut = tools.includes("*") && (verdict === "allow" || !isAnyArguments);
  const named = spellsOut ? EVERY_TOOL : tools;
  const keys = named.map((tool) => keysOf(tool, { ...entry, tools: named }));
  if (isAnyArguments) return keys;
  return keys.flatMap(({ targets, inexact }) => [
    { targets: [], inexact },
    ...targets.map(({ key }) => argumentsMatching(argsPattern, key, verdict)),
  ]);
}

/** A policy stands for an interactive session, in the default mode. An allow needs no other. */
function sessionOf({ fields }: TomlRule): string | undefined {
  const modes = listOf(fields.modes);
  if (modes.length > 0 && !modes.includes("default")) return `in ${modes.join(" or ")} mode`;
  if (fields.interactive === false) return "without a person at the terminal";
  return fields.subagent === undefined ? undefined : `for the subagent ${fields.subagent}`;
}

function conditionOf({ fields }: TomlRule): string | undefined {
  const unknown = Object.keys(fields).find((name) => ![...TEXT_FIELDS, ...LIST_FIELDS, ...OTHER_FIELDS].includes(name));
  if (fields.toolAnnotations !== undefined) return "for tools with some annotations";
  return unknown && `as its unknown key ${unknown} says`;
}

function describe({
  decision,
  priority,
  denyMessage: _message,
  deny_message: _older,
  ...conditions
}: JsonObject): string {
  const written = Object.entries(conditions).map(
    ([name, value]) => `${name} = ${typeof value === "string" ? `'${value}'` : inlineToml(value)}`,
  );
  return `${decision} at priority ${priority ?? 0}: ${written.join(", ")}`;
}

/** The parser keeps no positions, so the nth table is taken to stand at the nth heading. */
function tablesIn(
  settings: JsonObject,
  name: string,
  { file, text }: RuleFile,
): { fields: JsonObject; origin: Origin }[] {
  const heading = new RegExp(`^\\s*\\[\\[\\s*["']?${name}["']?\\s*\\]\\]`);
  const lines = text.split("\n").flatMap((line, index) => (heading.test(line) ? index + 1 : []));
  if (settings[name] !== undefined && !Array.isArray(settings[name]))
    throw new InputError(`${file}: "${name}" is not a list of tables. Start each with [[${name}]], in two brackets.`);
  return asArray(settings[name]).map((table, index) => ({
    fields: asObject(table),
    origin: { file, line: lines[index] ?? 1, written: name },
  }));
}

function rulesOf(entry: TomlRule, place: Origin): NativeRule[] {
  const { verdict, fields } = entry;
  const origin = { ...place, written: describe(fields) };
  const reason = verdict === "deny" ? asString(fields.denyMessage ?? fields.deny_message) : undefined;
  const rule = { origin, verdict, reason, session: sessionOf(entry) };
  const meanings = meaningsOf(entry);
  const seen = joined(meanings.filter((meaning) => !meaning.condition));
  const unseen = meanings.filter((meaning) => meaning.condition);
  const rules: NativeRule[] = [];
  if (unseen[0]) rules.push({ ...rule, ...joined(unseen), condition: unseen[0].condition });
  if (seen.targets.length > 0 || !unseen[0]) rules.push({ ...rule, ...seen, condition: conditionOf(entry) });
  return rules;
}

export const ruleReader: RuleReader = {
  id: "gemini",
  name: "a Gemini CLI policy",
  recognises: ({ text, document }) =>
    !document && /^\s*(\[\[?\s*["']?(rules?|safety_checker)["']?\s*\]|rule\s*=\s*\[\s*\{)/m.test(text),

  read(source) {
    const settings = parseToml(source.text, source.file);
    const stray = Object.keys(settings).find((name) => name !== "rule" && name !== "safety_checker");
    if (stray)
      throw new InputError(
        `${source.file}: Gemini ignores "${stray}", and any rules in it. Start each rule with [[rule]].`,
      );
    const entries = tablesIn(settings, "rule", source).map(({ fields, origin }) => ({
      entry: checkEntry(fields, origin),
      origin,
    }));
    const ranked = entries.reverse().sort((a, b) => a.entry.priority - b.entry.priority);
    const tables = ranked.map(({ entry, origin }) => ({ fields: entry.fields, rules: rulesOf(entry, origin) }));
    const checkers = tablesIn(settings, "safety_checker", source).map(({ origin }) =>
      unread(origin, "a checker is a program, and stays with Gemini"),
    );
    return {
      unordered: [
        ...checkers,
        dangerGuard(source.file, tables),
        builtIn(source.file, "Gemini's own tools keep off these", "ask", ["read", "edit"], ["**/.env", "**/.env.*"]),
        builtIn(source.file, "Gemini's own tools stay in the workspace", "ask", [...LOOKING_KEYS, "edit"], ["/*"]),
      ],
      lists: [tables.flatMap((table) => [...table.rules, substitutionGuard(source.file, table)])],
      defaults: [
        builtIn(source.file, "Gemini looks at files unasked", "allow", LOOKING_KEYS),
        redirectGuard(source.file, tables),
      ],
    };
  },
};

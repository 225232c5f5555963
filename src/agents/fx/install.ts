// fx has no hooks, so it gets rules: to ask about everything, and the denies that it can express.
import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { asObject, isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { memberNamed } from "../../base/jsonc.ts";
import { appendItem, formatValue, removeItem, replaceNode } from "../../base/jsonc-edit.ts";
import { count } from "../../base/text.ts";
import { categoryNamed } from "../../model/categories.ts";
import { citeRule, type Policy, rulesOf } from "../../policy/rules.ts";
import { gapsOfBlindSpots } from "../blind-spots.ts";
import type { AgentState, FileChange, Installer, Machine } from "../integration.ts";
import { parseSettings, readSettings, textOf } from "../settings-file.ts";
import { type NativeRule, nativeRules } from "./native-rules.ts";
import { checkSettings } from "./settings.ts";

const settingsFolder = ({ home }: Machine): string => join(home, ".fx");
const settingsFile = (machine: Machine): string => join(settingsFolder(machine), "settings.json");
/** What `install` added and what was there before, since strict JSON has no room to mark either. */
const receiptFile = (machine: Machine): string => join(settingsFolder(machine), "acp-fx-installed.json");

export const state = (machine: Machine): AgentState => ({
  folders: [settingsFolder(machine)],
  settings: [settingsFile(machine), receiptFile(machine)],
});

const ASK_ABOUT_ALL: NativeRule = { key: "*", pattern: "*", verdict: "ask" };
const isSameSlot = (a: NativeRule, b: NativeRule): boolean => a.key === b.key && a.pattern === b.pattern;
const isAmong = (rules: readonly NativeRule[], rule: NativeRule): boolean =>
  rules.some((other) => isSameSlot(other, rule) && other.verdict === rule.verdict);

function rulesIn(permission: unknown): NativeRule[] {
  const entriesOf = (value: unknown): [string, unknown][] =>
    typeof value === "string" ? [["*", value]] : Object.entries(asObject(value));
  return entriesOf(permission).flatMap(([key, value]) =>
    entriesOf(value).map(([pattern, verdict]) => ({ key, pattern, verdict: String(verdict) })),
  );
}

function permissionOf(rules: readonly NativeRule[]): JsonObject | undefined {
  const last = rules.filter((rule) => rules.findLast((other) => isSameSlot(other, rule)) === rule);
  const entries = [...new Set(last.map(({ key }) => key))].map((key) => {
    const patterns = last.filter((rule) => rule.key === key).map(({ pattern, verdict }) => [pattern, verdict]);
    return [key, patterns.length === 1 && patterns[0]?.[0] === "*" ? patterns[0][1] : Object.fromEntries(patterns)];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The user's `permission`, without what an earlier `install` did to it. */
function ownPermission(machine: Machine): unknown {
  const { permission } = readSettings(settingsFile(machine));
  const { before, after } = readSettings(receiptFile(machine));
  if (!isObject(after)) return permission;
  if (JSON.stringify(after) === JSON.stringify(permission)) return before;
  const [original, written] = [rulesIn(before), rulesIn(after)];
  const restore = (rule: NativeRule): NativeRule[] =>
    isAmong(written, rule) ? original.filter((other) => isSameSlot(other, rule)) : [rule];
  return permissionOf(rulesIn(permission).flatMap(restore));
}

function withPermission(file: string, permission: unknown): FileChange {
  const text = textOf(file)?.trim() ? (textOf(file) as string) : "{}\n";
  const { root } = parseSettings(text, file);
  const node = memberNamed(root, "permission");
  if (permission === undefined) {
    const rest = node?.parent ? removeItem(text, node.parent) : text;
    return { file, text: /^\s*\{\s*\}\s*$/.test(rest) ? undefined : rest };
  }
  const value = formatValue(text, permission, 1);
  return { file, text: node ? replaceNode(text, node, value) : appendItem(text, root, `"permission": ${value}`, 1) };
}

function isLax(file: string): boolean {
  const text = textOf(file);
  return Boolean(text?.trim()) && tryParseJson(text ?? "") === undefined;
}

function notesOn(policy: Policy, own: NativeRule[]): string[] {
  const others = rulesOf(policy).filter(({ verdict }) => verdict !== "deny").length;
  const allows = own.filter(({ verdict }) => verdict === "allow").length;
  return [
    ...nativeRules(policy, own).leftOut.map(({ rule, why }) => `Left out: ${citeRule(rule)}, because ${why}.`),
    `Left out: ${count(others, "allow or ask", "allows and asks")}${rulesOf(policy).some(({ pattern }) => pattern === "@readonly") ? ", @readonly among them" : ""}, and every reason. fx asks instead, and behind the proxy the policy answers.`,
    "fx matches a deny against the whole command line, so `cd x && git push` gets past it to a prompt.",
    ...(allows > 0 ? [`Kept: ${count(allows, "allow")} of your own. fx runs what those match with no request.`] : []),
  ];
}

export const installer: Installer = {
  commands: ["fx"],
  settingsFolder,
  install(machine, _hookCommand, policy) {
    const file = settingsFile(machine);
    const before = ownPermission(machine);
    if (isLax(file))
      throw new InputError(
        `${file}: fx drops every rule of a file that has a comment or a trailing comma. Remove them, and try again.`,
      );
    const own = rulesIn(before).filter((rule) => !isSameSlot(rule, ASK_ABOUT_ALL) || rule.verdict === "deny");
    const after = permissionOf([ASK_ABOUT_ALL, ...own, ...nativeRules(policy, own).rules]);
    const receipt = { file: receiptFile(machine), text: `${JSON.stringify({ before, after })}\n`, isReceipt: true };
    return { changes: [receipt, withPermission(file, after)], notes: notesOn(policy, own) };
  },
  uninstall(machine) {
    const file = receiptFile(machine);
    return textOf(file) === undefined
      ? []
      : [withPermission(settingsFile(machine), ownPermission(machine)), { file, isReceipt: true }];
  },
  inspect(machine, place, policy) {
    const file = settingsFile(machine);
    const install = "run `acp-fx install fx`";
    const current = rulesIn(readSettings(file).permission);
    const { blindSpots, fault } = checkSettings(machine.home, place);
    if (fault) throw new InputError(fault);
    const gaps = gapsOfBlindSpots("fx", blindSpots);
    const allowing = [...new Set(current.flatMap(({ key, verdict }) => (verdict === "allow" ? key : [])))];
    if (allowing.length > 0)
      gaps.push({
        where: "both",
        categories: allowing.includes("*") ? "all" : allowing.map((key) => categoryNamed(key) ?? key),
        problem: `fx runs what ${file} allows under ${allowing.map((key) => `"${key}"`).join(", ")} with no request`,
        mend: "move those allows to the policy",
      });
    if (readSettings(file).workspaces !== undefined)
      gaps.push({
        where: "both",
        problem: `in a workspace that ${file} lists, that workspace's rules replace all the others`,
        mend: 'move them to "workspaces" in the policy',
      });
    if (isLax(file))
      gaps.push({
        where: "both",
        problem: `${file} is not strict JSON, so fx drops its rules`,
        mend: "remove its comments and trailing commas",
      });
    const { rules, leftOut } = nativeRules(policy, []);
    const isMissing = rules.some((rule) => rule.verdict === "deny" && !isAmong(current, rule));
    if (isMissing)
      gaps.push({ where: "terminal", categories: "all", problem: `${file} lacks this policy's denies`, mend: install });
    else
      gaps.push({
        where: "terminal",
        categories: ["bash"],
        problem: `fx has no hooks, and matches a deny against the whole command line${leftOut.length > 0 ? `. It cannot express ${leftOut.map(({ rule }) => citeRule(rule)).join(", ")}` : ""}`,
        mend: "use fx in an editor, behind the proxy",
      });
    return { gaps };
  },
};

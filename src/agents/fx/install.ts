// fx has no hooks, so it gets rules: to ask about everything, and the denies that it can express.

import { InputError } from "../../base/errors.ts";
import { memberNamed } from "../../base/jsonc.ts";
import { appendItem, formatValue, removeItem, replaceNode } from "../../base/jsonc-edit.ts";
import { count } from "../../base/text.ts";
import { categoryNamed } from "../../model/categories.ts";
import { citeRule, type Policy, rulesOf } from "../../policy/rules.ts";
import type { FileChange, Installer } from "../agent.ts";
import { gapsOfBlindSpots } from "../blind-spots.ts";
import { parseSettings, readSettings, settingsChange, settingsText, textOf } from "../settings-file.ts";
import { ASK_ABOUT_ALL, allowsWebSearch, nativeRules, withPolicy } from "./native-rules.ts";
import { ownPermission } from "./own-permission.ts";
import { type FxRule, isAmong, isSameSlot, rulesIn } from "./own-rules.ts";
import { checkSettings, isLax, receiptOf, settingsFile } from "./settings.ts";

function withPermission(file: string, permission: unknown): FileChange {
  const text = settingsText(file);
  const { root } = parseSettings(text, file);
  const node = memberNamed(root, "permission");
  if (permission === undefined) return settingsChange(file, node?.parent ? removeItem(text, node.parent) : text);
  const value = formatValue(text, permission, 1);
  return { file, text: node ? replaceNode(text, node, value) : appendItem(text, root, `"permission": ${value}`, 1) };
}

function notesOn(policy: Policy, own: FxRule[], home: string): string[] {
  const others = rulesOf(policy).filter(({ verdict }) => verdict !== "deny").length;
  const allows = own.filter((rule) => rule.verdict === "allow" && !isSameSlot(rule, ASK_ABOUT_ALL)).length;
  return [
    ...nativeRules(policy, own, home).leftOut.map(({ rule, why }) => `Left out: ${citeRule(rule)}, because ${why}.`),
    `Left out: ${count(others, "allow or ask", "allows and asks")}${rulesOf(policy).some(({ pattern }) => pattern === "@readonly") ? ", @readonly among them" : ""}, and every reason. fx asks instead, and behind the proxy the policy answers.`,
    "fx matches a deny against the whole command line, so `cd x && git push` gets past it to a prompt. So does text typed into a shell.",
    'Subagents are off, since in an editor their requests reach nobody and the turn hangs. To have them, set "subagent" to "ask".',
    ...(allowsWebSearch(policy)
      ? []
      : ['Web search is off, since fx cannot ask about it. To have it, allow "web_search" in the policy.']),
    ...(allows > 0 ? [`Kept: ${count(allows, "allow")} of your own. fx runs what those match with no request.`] : []),
  ];
}

export const installer: Installer = {
  install(machine, _hookCommand, policy) {
    const file = settingsFile(machine.home);
    const before = ownPermission(machine);
    if (isLax(file))
      throw new InputError(
        `${file}: fx drops every rule of a file that has a comment or a trailing comma. Remove them, and try again.`,
      );
    const own = rulesIn(before);
    const after = withPolicy(own, policy, machine.home);
    const receipt = { file: receiptOf(machine), text: `${JSON.stringify({ before, after })}\n`, isReceipt: true };
    return { changes: [receipt, withPermission(file, after)], notes: notesOn(policy, own, machine.home) };
  },
  uninstall(machine) {
    const file = receiptOf(machine);
    return textOf(file) === undefined
      ? []
      : [withPermission(settingsFile(machine.home), ownPermission(machine)), { file, isReceipt: true }];
  },
  inspect(machine, place, policy) {
    const file = settingsFile(machine.home);
    const install = "run `acp-fx install fx`";
    const current = rulesIn(readSettings(file).permission);
    const { blindSpots, allowing = [], fault } = checkSettings(machine.home, place, policy);
    if (fault) throw new InputError(fault);
    const gaps = gapsOfBlindSpots("fx", blindSpots);
    if (allowing.length > 0)
      gaps.push({
        where: "both",
        categories: allowing.includes("*")
          ? "all"
          : allowing.map((key) => (key === "shell" ? "bash" : (categoryNamed(key) ?? key))),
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
    const { rules, leftOut } = nativeRules(policy, [], machine.home);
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

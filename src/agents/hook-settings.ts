// Claude, Codex and Gemini all keep hooks as {"hooks": {EVENT: [{"hooks": [{"command": …}]}]}}.

import { skipping } from "../base/errors.ts";
import { asObject, canonicalJson, type JsonObject } from "../base/json.ts";
import { type JsonNode, memberNamed, plainValue } from "../base/jsonc.ts";
import { appendItem, formatValue, isBlank, removeItem, replaceNode } from "../base/jsonc-edit.ts";
import type { Gap, Machine } from "./agent.ts";
import { argvOf, turnsToPath, withStandIns } from "./hook-command.ts";
import { parseSettings, settingsText, textOf } from "./settings-file.ts";
import type { Format } from "./settings-shape.ts";
import { checkLoads } from "./settings-shape.ts";

export interface HookFile {
  file: string;
  event: string;
}

export interface Handler {
  /** Absent for a hook that is not ours. */
  argv?: string[];
  handler: JsonObject;
  matcher: unknown;
  /** Its group's place among the event's groups, and its own in that group. */
  group: number;
  index: number;
  /** What to take out with it: its group, unless another hook shares that. */
  node: JsonNode;
}

export type InstalledHook = Handler & { argv: string[] };

/** Less than this, and a busy machine would let calls through. */
const FEWEST_SECONDS = 30;

function nodesOf(text: string, { file, event }: HookFile): { root: JsonNode; hooks?: JsonNode; groups?: JsonNode } {
  const { root, fail } = parseSettings(text, file);
  const hooks = memberNamed(root, "hooks");
  if (hooks && hooks.type !== "object") fail(hooks, '"hooks" must be an object. Mend it, or remove it');
  const groups = hooks && memberNamed(hooks, event);
  if (groups && groups.type !== "array") fail(groups, `"${event}" must be a list. Mend it, or remove it`);
  return { root, hooks, groups };
}

export function handlersIn(where: HookFile, text = settingsText(where.file)): Handler[] {
  return (nodesOf(text, where).groups?.children ?? []).flatMap((groupNode, group) => {
    const nodes = memberNamed(groupNode, "hooks")?.children ?? [];
    const { matcher } = asObject(plainValue(groupNode));
    return nodes.map((node, index) => {
      const handler = asObject(plainValue(node));
      return {
        argv: argvOf(handler.command),
        handler,
        matcher,
        group,
        index,
        node: nodes.length > 1 ? node : groupNode,
      };
    });
  });
}

const oursIn = (where: HookFile, text?: string): InstalledHook[] =>
  handlersIn(where, text).filter((one): one is InstalledHook => one.argv !== undefined);

export const installedHook = (where: HookFile, text?: string): InstalledHook | undefined => oursIn(where, text)[0];

function withoutOurs(where: HookFile, text: string, spared = 0): string {
  const one = oursIn(where, text)[spared];
  return one ? withoutOurs(where, removeItem(text, one.node), spared) : text;
}

/** An earlier hook of ours is replaced where it stands. */
export function withHook(where: HookFile, group: JsonObject, given = settingsText(where.file)): string {
  const single = withoutOurs(where, given, 1);
  const node = installedHook(where, single)?.node;
  if (node && memberNamed(node, "hooks")) {
    const isSame = canonicalJson(plainValue(node)) === canonicalJson(group);
    return isSame ? single : replaceNode(single, node, formatValue(single, group, 3));
  }
  const [text, { event }] = [withoutOurs(where, single), where];
  const { root, hooks, groups } = nodesOf(text, where);
  if (groups) return appendItem(text, groups, formatValue(text, group, 3), 3);
  if (hooks) return appendItem(text, hooks, `"${event}": ${formatValue(text, [group], 2)}`, 2);
  return appendItem(text, root, `"hooks": ${formatValue(text, { [event]: [group] }, 1)}`, 1);
}

/** What held nothing else goes too: the event, and `hooks`. */
export function withoutHook(where: HookFile, given = settingsText(where.file)): string {
  let text = withoutOurs(where, given);
  if (text === given) return given;
  for (const level of ["groups", "hooks"] as const) {
    const node = nodesOf(text, where)[level];
    if (node?.parent && isBlank(text, node)) text = removeItem(text, node.parent);
  }
  return text;
}

export const installAgain = (agent: string, isManaged?: boolean): string =>
  `run \`acp-fx install ${agent}\` again${isManaged ? ", as root and with --managed" : ""}`;

/** Something that keeps the hook from seeing every call in a terminal. */
export const hookIsOff = (problem: string, mend: string): Gap => ({
  where: "terminal",
  categories: "all",
  problem,
  mend,
});

/** Beside a managed hook, the one in the user's own file runs too. */
export function gapsOfTwoHooks(agent: string, ownFile: string): Gap[] {
  const problem = `it has a managed hook and another in ${ownFile}, so each call is judged and logged twice`;
  const isThere = /# acp-fx"|^\/\/ Written by acp-fx/.test(textOf(ownFile) ?? "");
  return isThere ? [{ where: "terminal", problem, mend: `run \`acp-fx uninstall ${agent}\`` }] : [];
}

export function gapsOfDropped(file: string, format: Format): Gap[] {
  const gaps: Gap[] = [];
  skipping(
    () => checkLoads(file, format),
    ({ message }) => gaps.push(hookIsOff(message.replace(/\.( Mend that\.)?$/, ""), "correct the file")),
  );
  return gaps;
}

/** What someone's edit has made of our hook. `second` is one second in the unit of its timeout. */
export function gapsOfEdits({ matcher, handler }: Handler, file: string, mend: string, second = 1): Gap[] {
  const { type, timeout = Number.POSITIVE_INFINITY } = handler;
  const problems = [
    /^(\.?\*)?$/.test(String(matcher ?? "")) ? [] : `sees only the tools that match ${JSON.stringify(matcher)}`,
    Number(timeout) < FEWEST_SECONDS * second ? "has a short timeout, after which the call runs" : [],
    type === "command" ? [] : 'is not of the type "command"',
    ["if", "async", "asyncRewake", "once", "args"].flatMap((key) => (handler[key] ? `is limited by "${key}"` : [])),
  ];
  return problems.flat().map((problem) => hookIsOff(`its hook in ${file} ${problem}`, mend));
}

export const argvToday = ({ argv, handler }: InstalledHook, machine: Machine): string[] =>
  turnsToPath(handler.command) ? withStandIns(argv, machine) : argv;

// Claude, Codex and Gemini all keep hooks as {"hooks": {EVENT: [{"hooks": [{"command": …}]}]}}.
import { asObject, type JsonObject } from "../base/json.ts";
import { type JsonNode, memberNamed, plainValue } from "../base/jsonc.ts";
import { appendItem, formatValue, isBlank, removeItem, replaceNode } from "../base/jsonc-edit.ts";
import type { FileChange } from "./agent.ts";
import { argvOf } from "./hook-command.ts";
import { parseSettings, textOf } from "./settings-file.ts";

export interface HookFile {
  file: string;
  event: string;
}

export interface InstalledHook {
  argv: string[];
  handler: JsonObject;
  /** Its place among the event's groups. */
  group: number;
  /** No other hook shares that group. */
  isAlone: boolean;
}

function nodesOf(text: string, { file, event }: HookFile): { root: JsonNode; hooks?: JsonNode; groups?: JsonNode } {
  const { root, fail } = parseSettings(text, file);
  const hooks = memberNamed(root, "hooks");
  if (hooks && hooks.type !== "object") fail(hooks, '"hooks" must be an object. Mend it, or remove it');
  const groups = hooks && memberNamed(hooks, event);
  if (groups && groups.type !== "array") fail(groups, `"${event}" must be a list. Mend it, or remove it`);
  return { root, hooks, groups };
}

function findOurs(text: string, where: HookFile): (InstalledHook & { node: JsonNode }) | undefined {
  for (const [group, groupNode] of (nodesOf(text, where).groups?.children ?? []).entries()) {
    const handlers = memberNamed(groupNode, "hooks")?.children ?? [];
    for (const node of handlers) {
      const handler = asObject(plainValue(node));
      const argv = argvOf(handler.command);
      const isAlone = handlers.length === 1;
      if (argv) return { argv, handler, group, isAlone, node: isAlone ? groupNode : node };
    }
  }
  return undefined;
}

const currentText = ({ file }: HookFile): string => {
  const text = textOf(file);
  return text?.trim() ? text : "{}\n";
};

export const installedHook = (where: HookFile, text = currentText(where)): InstalledHook | undefined =>
  findOurs(text, where);

/** An earlier hook of ours is replaced where it stands. */
export function withHook(
  where: HookFile,
  group: JsonObject,
  text = currentText(where),
): { file: string; text: string } {
  const { file, event } = where;
  const ours = findOurs(text, where);
  if (ours?.isAlone) {
    const isSame = JSON.stringify(plainValue(ours.node)) === JSON.stringify(group);
    return { file, text: isSame ? text : replaceNode(text, ours.node, formatValue(text, group, 3)) };
  }
  if (ours) text = removeItem(text, ours.node);
  const { root, hooks, groups } = nodesOf(text, where);
  if (groups) return { file, text: appendItem(text, groups, formatValue(text, group, 3), 3) };
  if (hooks) return { file, text: appendItem(text, hooks, `"${event}": ${formatValue(text, [group], 2)}`, 2) };
  return { file, text: appendItem(text, root, `"hooks": ${formatValue(text, { [event]: [group] }, 1)}`, 1) };
}

/** What held nothing else goes too: the event, `hooks`, and the file itself. */
export function withoutHook(...events: [HookFile, ...HookFile[]]): FileChange[] {
  const before = currentText(events[0]);
  let text = before;
  for (const where of events.filter((one) => findOurs(before, one))) {
    for (let ours = findOurs(text, where); ours; ours = findOurs(text, where)) text = removeItem(text, ours.node);
    for (const level of ["groups", "hooks"] as const) {
      const node = nodesOf(text, where)[level];
      if (node?.parent && isBlank(text, node)) text = removeItem(text, node.parent);
    }
  }
  if (text === before) return [];
  return [{ file: events[0].file, text: /^\s*\{\s*\}\s*$/.test(text) ? undefined : text }];
}

// Strict JSON has no room to mark what `install` adds to it. So a receipt lists that, for `uninstall` to take out.
import { join } from "node:path";
import { asArray, asObject, canonicalJson, isStringList } from "../base/json.ts";
import { type JsonNode, memberNamed, plainValue } from "../base/jsonc.ts";
import { appendItem, formatValue, prependItem, removeItem, replaceNode } from "../base/jsonc-edit.ts";
import type { FileChange } from "./agent.ts";
import { parseSettings, readSettings } from "./settings-file.ts";

/** A value to set at `path`, or items to put at the start of the list there. */
export interface Addition {
  path: string[];
  value?: unknown;
  items?: string[];
  /** The value that it replaced. */
  before?: unknown;
}

export interface Edited {
  text: string;
  /** What was not there already, with the objects and lists that were made for it. */
  added: Addition[];
}

export const receiptFile = (folder: string): string => join(folder, "acp-fx-installed.json");

/** With no `added`, it is removed. */
export const receiptChange = (folder: string, added?: Addition[]): FileChange => ({
  file: receiptFile(folder),
  text: added && `${JSON.stringify({ added })}\n`,
  isReceipt: true,
});

const addedIn = (folder: string): Addition[] =>
  asArray(readSettings(receiptFile(folder)).added).filter((one): one is Addition => isStringList(asObject(one).path));

const nodeAt = (text: string, file: string, path: string[]): JsonNode | undefined =>
  path.reduce<JsonNode | undefined>((node, key) => node && memberNamed(node, key), parseSettings(text, file).root);

const holds = (node: JsonNode | undefined, value: unknown): boolean =>
  node !== undefined && canonicalJson(plainValue(node)) === canonicalJson(value);

/** Makes the object or the list if it is missing. */
function containerAt(edited: Edited, file: string, path: string[], type: "object" | "array"): JsonNode {
  const node = nodeAt(edited.text, file, path);
  if (node?.type === type) return node;
  const kind = type === "array" ? "a list" : "an object";
  if (node) parseSettings(edited.text, file).fail(node, `"${path.at(-1)}" must be ${kind}. Mend it, or remove it`);
  add(edited, file, { path, value: type === "array" ? [] : {} });
  return containerAt(edited, file, path, type);
}

function add(edited: Edited, file: string, { path, value, items }: Addition): void {
  if (items?.length === 0) return;
  const container = containerAt(edited, file, items ? path : path.slice(0, -1), items ? "array" : "object");
  const { text, added } = edited;
  if (items) {
    const present = new Set(container.children?.map(plainValue));
    const missing = items.filter((item) => !present.has(item));
    if (missing.length === 0) return;
    const inside = formatValue(text, missing, path.length).slice(1, -1).trim();
    edited.text = prependItem(text, container, inside, path.length + 1);
    added.push({ path, items: missing });
    return;
  }
  const [key = "", written] = [path.at(-1), formatValue(text, value, path.length)];
  const node = memberNamed(container, key);
  if (holds(node, value)) return;
  edited.text = node
    ? replaceNode(text, node, written)
    : appendItem(text, container, `${JSON.stringify(key)}: ${written}`, path.length);
  added.push({ path, value, before: node && plainValue(node) });
}

/** What someone has changed since stays. */
function takeOut(text: string, file: string, { path, value, items, before }: Addition): string {
  const node = nodeAt(text, file, path);
  if (items) {
    const ours = new Set<unknown>(items);
    const children = node?.children ?? [];
    const doomed = children.filter((child) => ours.delete(child.value));
    return doomed.reduceRight((rest, child) => removeItem(rest, child), text);
  }
  if (!node?.parent || !holds(node, value)) return text;
  return before === undefined ? removeItem(text, node.parent) : replaceNode(text, node, JSON.stringify(before));
}

/** The settings without what the receipt in `folder` lists. */
export const withoutAdditions = (text: string, file: string, folder: string): string =>
  addedIn(folder).reduceRight((rest, one) => takeOut(rest, file, one), text);

/** `wanted` takes the place of what an earlier `install` added. */
export function withAdditions(text: string, file: string, folder: string, wanted: Addition[]): Edited {
  const edited: Edited = { text: withoutAdditions(text, file, folder), added: [] };
  for (const one of wanted) add(edited, file, one);
  const isSame = holds(nodeAt(text, file, []), plainValue(parseSettings(edited.text, file).root));
  return isSame ? { ...edited, text } : edited;
}

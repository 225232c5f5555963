// Strict JSON has no room to mark what `install` adds to it. So a receipt lists that, for `uninstall` to take out.

import { asArray, asObject, canonicalJson, isStringList } from "../base/json.ts";
import { type JsonNode, memberNamed, plainValue } from "../base/jsonc.ts";
import { appendItem, formatValue, prependItem, removeItem, replaceNode } from "../base/jsonc-edit.ts";
import type { FileChange } from "./agent.ts";
import { parseSettings, readSettings, receiptFile } from "./settings-file.ts";

/** A value to set at `path`, items to put at the start of the list there, or members for the object there. */
export interface Addition {
  path: string[];
  value?: unknown;
  items?: string[];
  members?: Record<string, string>;
  /** The value that it replaced. */
  before?: unknown;
}

export interface Edited {
  text: string;
  /** What was not there already, with the objects and lists that were made for it. */
  added: Addition[];
}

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
  setValue(edited, file, path, type === "array" ? [] : {});
  return containerAt(edited, file, path, type);
}

const withoutBrackets = (text: string, value: unknown, depth: number): string =>
  formatValue(text, value, depth).slice(1, -1).trim();

function addItems(edited: Edited, file: string, path: string[], items: string[]): void {
  if (items.length === 0) return;
  const list = containerAt(edited, file, path, "array");
  const present = new Set(list.children?.map(plainValue));
  const missing = items.filter((item) => !present.has(item));
  if (missing.length === 0) return;
  edited.text = prependItem(edited.text, list, withoutBrackets(edited.text, missing, path.length), path.length + 1);
  edited.added.push({ path, items: missing });
}

/** The new ones go in at once, since the file is parsed again after each edit. */
function addMembers(edited: Edited, file: string, path: string[], members: Record<string, string>): void {
  const object = containerAt(edited, file, path, "object");
  const [present, wanted] = [asObject(plainValue(object)), Object.entries(members)];
  const missing = Object.fromEntries(wanted.filter(([key]) => !Object.hasOwn(present, key)));
  if (Object.keys(missing).length > 0) {
    edited.text = appendItem(edited.text, object, withoutBrackets(edited.text, missing, path.length), path.length + 1);
    edited.added.push({ path, members: missing });
  }
  for (const [key, value] of wanted)
    if (Object.hasOwn(present, key) && present[key] !== value) setValue(edited, file, [...path, key], value);
}

function setValue(edited: Edited, file: string, path: string[], value: unknown): void {
  const container = containerAt(edited, file, path.slice(0, -1), "object");
  const { text, added } = edited;
  const [key = "", written] = [path.at(-1), formatValue(text, value, path.length)];
  const node = memberNamed(container, key);
  if (holds(node, value)) return;
  edited.text = node
    ? replaceNode(text, node, written)
    : appendItem(text, container, `${JSON.stringify(key)}: ${written}`, path.length);
  added.push({ path, value, before: node && plainValue(node) });
}

/** What someone has changed since stays. */
function takeOut(text: string, file: string, { path, value, items, members, before }: Addition): string {
  const node = nodeAt(text, file, path);
  if (items || members) {
    const ours = new Set((items ?? Object.entries(members ?? {})).map((one) => JSON.stringify(one)));
    const written = ({ value, children }: JsonNode): string => JSON.stringify(value ?? children?.map(plainValue));
    const doomed = (node?.children ?? []).filter((child) => ours.delete(written(child)));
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
  for (const { path, value, items, members } of wanted) {
    if (items) addItems(edited, file, path, items);
    else if (members) addMembers(edited, file, path, members);
    else setValue(edited, file, path, value);
  }
  const isSame = holds(nodeAt(text, file, []), plainValue(parseSettings(edited.text, file).root));
  return isSame ? { ...edited, text } : edited;
}

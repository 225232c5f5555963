// Edits JSON in its text, so that every comment and every other line stays as it is.
import { type JsonNode, jsonc } from "./jsonc.ts";

const endOf = (node: JsonNode): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, inserted = ""): string =>
  text.slice(0, from) + inserted + text.slice(to);

const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const indentOf = (text: string): string => /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";

/** The offset of the comma that follows `offset`, past any comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = jsonc().createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** A value laid out as the text is, for a place `depth` levels in. */
export function formatValue(text: string, value: unknown, depth: number): string {
  return JSON.stringify(value, null, indentOf(text)).replaceAll("\n", newlineOf(text) + indentOf(text).repeat(depth));
}

export const replaceNode = (text: string, node: JsonNode, value: string): string =>
  splice(text, node.offset, endOf(node), value);

/** Adds an item to an array, or a `"key": value` to an object. */
export function appendItem(text: string, container: JsonNode, item: string, depth: number): string {
  const [newline, unit] = [newlineOf(text), indentOf(text)];
  const close = endOf(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const appended = splice(
    text,
    contentEnd,
    close,
    newline + unit.repeat(depth) + item + newline + unit.repeat(depth - 1),
  );
  const last = container.children?.at(-1);
  return last && commaAfter(text, endOf(last)) === undefined
    ? splice(appended, endOf(last), endOf(last), ",")
    : appended;
}

/** Takes an item out of its array, or a property out of its object. */
export function removeItem(text: string, item: JsonNode): string {
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const ownComma = commaAfter(text, endOf(item));
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const isAloneOnLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(item), endOf(item) + 200));
  const indent = isAloneOnLine ? (/\r?\n[ \t]*$/.exec(rest.slice(0, item.offset))?.[0].length ?? 0) : 0;
  const removed = splice(rest, item.offset - indent, endOf(item));
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, endOf(previous)) : undefined;
  return earlierComma === undefined ? removed : splice(removed, earlierComma, earlierComma + 1);
}

/** Whether there is nothing between its brackets, not even a comment. */
export const isBlank = (text: string, container: JsonNode): boolean =>
  text.slice(container.offset + 1, endOf(container) - 1).trim() === "";

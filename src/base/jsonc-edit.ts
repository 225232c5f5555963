// Edits JSON in its text, so that every comment and every other line stays as it is.
import { type JsonNode, jsonc } from "./jsonc.ts";

const endOf = (node: JsonNode): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, inserted = ""): string =>
  text.slice(0, from) + inserted + text.slice(to);

const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const indentOf = (text: string): string => /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";

const isOneLine = (text: string, node: JsonNode): boolean => !text.slice(node.offset, endOf(node)).includes("\n");
const onOneLine = (value: string): string => value.replace(/\r?\n\s*/g, " ");

/** The offset of the comma that follows `offset`, past any comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = jsonc().createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The space after it goes too, unless that sets off a comment or lies past `limit`. */
const withoutComma = (text: string, at: number, limit = text.length): string =>
  splice(text, at, at + (at + 1 < limit && /^ [^/]/.test(text.slice(at + 1, at + 3)) ? 2 : 1));

/** A value laid out as the text is, for a place `depth` levels in. */
export function formatValue(text: string, value: unknown, depth: number): string {
  return JSON.stringify(value, null, indentOf(text)).replaceAll("\n", newlineOf(text) + indentOf(text).repeat(depth));
}

export const replaceNode = (text: string, node: JsonNode, value: string): string =>
  splice(
    text,
    node.offset,
    endOf(node),
    node.parent?.parent && isOneLine(text, node.parent.parent) ? onOneLine(value) : value,
  );

/** Adds an item to an array, or a `"key": value` to an object. */
export function appendItem(text: string, container: JsonNode, item: string, depth: number): string {
  const [newline, unit] = [newlineOf(text), indentOf(text)];
  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  if (last && isOneLine(text, container)) return splice(text, endOf(last), endOf(last), `, ${onOneLine(item)}`);
  const contentEnd = text.slice(0, close).trimEnd().length;
  const appended = splice(
    text,
    contentEnd,
    close,
    newline + unit.repeat(depth) + item + newline + unit.repeat(depth - 1),
  );
  return last && commaAfter(text, endOf(last)) === undefined
    ? splice(appended, endOf(last), endOf(last), ",")
    : appended;
}

export function prependItem(text: string, list: JsonNode, item: string, depth: number): string {
  const first = list.children?.[0];
  if (!first) return appendItem(text, list, item, depth);
  const gap = /^[ \t]*(\r?\n[ \t]*)/.exec(text.slice(list.offset + 1, first.offset))?.[1];
  return splice(text, list.offset + 1, list.offset + 1, gap ? `${gap}${item},` : `${onOneLine(item)}, `);
}

/** Takes an item out of its array, or a property out of its object. */
export function removeItem(text: string, item: JsonNode): string {
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const ownComma = commaAfter(text, endOf(item));
  const rest = ownComma === undefined ? text : withoutComma(text, ownComma);
  const isAloneOnLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(item), endOf(item) + 200));
  const indent = isAloneOnLine ? (/\r?\n[ \t]*$/.exec(rest.slice(0, item.offset))?.[0].length ?? 0) : 0;
  const removed = splice(rest, item.offset - indent, endOf(item));
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, endOf(previous)) : undefined;
  return earlierComma === undefined ? removed : withoutComma(removed, earlierComma, item.offset);
}

/** Whether there is nothing between its brackets, not even a comment. */
export const isBlank = (text: string, container: JsonNode): boolean =>
  text.slice(container.offset + 1, endOf(container) - 1).trim() === "";

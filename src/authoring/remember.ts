// Edits a policy's `exact` list in its text, so that every comment and every other line stays as it is.
import { createHash } from "node:crypto";
import { InputError } from "../base/errors.ts";
import { canonicalJson, type JsonObject } from "../base/json.ts";
import { type JsonNode, jsonc, memberNamed, membersOf, parseDocument } from "../base/jsonc.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { keyProblem } from "../policy/misspellings.ts";
import { parsePolicyFile } from "../policy/parse.ts";

export interface ExactRule {
  action: "allow" | "deny";
  tool: string;
  arguments: JsonObject;
  cwd?: string;
}

const endOf = (node: JsonNode): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, inserted = ""): string =>
  text.slice(0, from) + inserted + text.slice(to);

/** The offset of the comma that follows `offset`, past any comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = jsonc().createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function appendItem(text: string, container: JsonNode, item: string, depth: number): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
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

function findEntry(text: string, file: string, id: string): { entry: JsonNode; previous?: JsonNode } | undefined {
  const lists = membersOf(parseDocument(text, file).root).filter(({ key }) => key === "exact");
  return lists
    .flatMap(({ value: { children = [] } }) =>
      children.map((entry, index) => ({ entry, previous: children[index - 1] })),
    )
    .find(({ entry }) => memberNamed(entry, "id")?.value === id);
}

export function revokeRule(text: string, file: string, id: string): string {
  const ids = parsePolicyFile(text, file)
    .rules.filter(({ exact }) => exact)
    .map(({ pattern }) => pattern);
  const found = findEntry(text, file, id);
  if (!found)
    throw new InputError(
      `${file}: no exact rule has the id "${id}". ${ids.length > 0 ? `Give one of: ${ids.slice(0, 20).join(", ")}` : "The file has none"}.`,
    );
  const { entry, previous } = found;
  const ownComma = commaAfter(text, endOf(entry));
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const isAloneOnLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(entry), endOf(entry) + 200));
  const indent = isAloneOnLine ? (/\r?\n[ \t]*$/.exec(rest.slice(0, entry.offset))?.[0].length ?? 0) : 0;
  const removed = splice(rest, entry.offset - indent, endOf(entry));
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, endOf(previous)) : undefined;
  return earlierComma === undefined ? removed : splice(removed, earlierComma, earlierComma + 1);
}

/** The id comes from the call, so remembering it again replaces the earlier answer. */
export function rememberRule(text: string, file: string, rule: ExactRule): { text: string; id: string } {
  parsePolicyFile(text, file);
  if (/[:,[]-?\d{16}/.test(JSON.stringify(rule.arguments).replace(/"(?:[^"\\]|\\.)*"/g, '""'))) {
    throw new InputError(
      "a number in the arguments is too long to compare exactly. Write a pattern for this call instead.",
    );
  }
  const misspelling = keyProblem(rule.tool);
  if (misspelling) throw new InputError(misspelling);
  const unknown = callOfExactRule({ tool: rule.tool, input: rule.arguments }).operations.find(
    (operation) => operation.type === "unknown",
  );
  if (unknown)
    throw new InputError(
      `these arguments make no ${rule.tool} call: ${unknown.why}. Give them as in '{"command": "npm test"}' or '{"path": "a.txt"}'.`,
    );

  const id = createHash("sha256")
    .update(canonicalJson({ ...rule, action: undefined }))
    .digest("hex")
    .slice(0, 8);
  let edited = findEntry(text, file, id) ? revokeRule(text, file, id) : text;
  const { root } = parseDocument(edited, file);
  if (!memberNamed(root, "exact")) edited = appendItem(edited, root, '"exact": []', 1);
  const members = Object.entries({ id, ...rule }).flatMap(([key, value]) =>
    value === undefined ? [] : `"${key}": ${JSON.stringify(value)}`,
  );
  edited = appendItem(
    edited,
    memberNamed(parseDocument(edited, file).root, "exact") as JsonNode,
    `{ ${members.join(", ")} }`,
    2,
  );
  parsePolicyFile(edited, file);
  return { text: edited, id };
}

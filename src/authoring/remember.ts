// Edits a policy's `exact` list in its text, so that every comment and every other line stays as it is.
import { createHash } from "node:crypto";
import { InputError } from "../base/errors.ts";
import { canonicalJson, type JsonObject } from "../base/json.ts";
import { type JsonNode, memberNamed, membersOf, parseDocument } from "../base/jsonc.ts";
import { appendItem, removeItem } from "../base/jsonc-edit.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { keyProblem } from "../policy/misspellings.ts";
import { parsePolicyFile } from "../policy/parse.ts";

export interface ExactRule {
  action: "allow" | "deny";
  tool: string;
  arguments: JsonObject;
  cwd?: string;
}

function findEntry(text: string, file: string, id: string): JsonNode | undefined {
  const lists = membersOf(parseDocument(text, file).root).filter(({ key }) => key === "exact");
  return lists.flatMap(({ value }) => value.children ?? []).find((entry) => memberNamed(entry, "id")?.value === id);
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
  return removeItem(text, found);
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

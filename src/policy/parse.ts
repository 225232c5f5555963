import { InputError } from "../base/errors.ts";
import { isObject, isOneOf } from "../base/json.ts";
import {
  type JsonDocument,
  type JsonNode,
  type Member,
  memberNamed,
  membersOf,
  parseDocument,
  plainValue,
} from "../base/jsonc.ts";
import { likelyName } from "../base/text.ts";
import { VERDICTS, type Verdict } from "../model/verdict.ts";
import { OPTIONAL_FOLDERS } from "../pattern/pattern.ts";
import {
  CONVERT,
  foreignKeyProblem,
  holdsForeignRules,
  keyProblem,
  lookalikeProblem,
  patternProblem,
  serverKeyProblem,
} from "./misspellings.ts";
import type { PolicyFile, PolicyWarning, Rule } from "./rules.ts";

export const POLICY_LIMITS = { fileMiB: 1, rules: 5000, patternLength: 1000, optionalFolders: 4, reasonLength: 1000 };

const RULE_KEYS = ["permission", "workspaces", "exact"];
const EXACT_KEYS = ["id", "action", "tool", "arguments", "cwd"];

interface Reader extends PolicyFile {
  document: JsonDocument;
  isLocked?: boolean;
}

function warn(reader: Reader, code: PolicyWarning["code"], node: JsonNode, message: string): void {
  reader.warnings.push({ code, file: reader.file, line: reader.document.position(node).line, message });
}

function readMembers(reader: Reader, node: JsonNode): Member[] {
  const members = membersOf(node);
  const firstSeen = new Map<string, JsonNode>();
  for (const { key, keyNode } of members) {
    const first = firstSeen.get(key);
    if (!first) firstSeen.set(key, keyNode);
    else {
      const { line } = reader.document.position(first);
      warn(
        reader,
        "repeated-key",
        keyNode,
        `"${key}" repeats line ${line}. Both count here, in order, but other tools keep only one`,
      );
    }
  }
  return members;
}

export function readVerdict(document: JsonDocument, node: JsonNode): Verdict {
  const word = node.type === "string" ? String(node.value).trim().toLowerCase() : "";
  if (isOneOf(VERDICTS, word)) return word;
  const likely = likelyName(word, VERDICTS);
  return document.fail(
    node,
    `${document.quote(node)} is not an action. Write ${likely ? `"${likely}"` : '"allow", "pass", "ask" or "deny"'}`,
  );
}

/** An action, or `{"verdict": "deny", "reason": "…"}`. */
function readAction({ document }: Reader, node: JsonNode): Pick<Rule, "verdict" | "reason"> {
  if (node.type !== "object") return { verdict: readVerdict(document, node) };
  const example = 'Write it as {"verdict": "deny", "reason": "open a pull request"}';
  const stray = membersOf(node).find(({ key }) => key !== "verdict" && key !== "reason");
  if (stray) document.fail(stray.keyNode, `"${stray.key}" is not part of an action. ${example}`);
  const verdict = memberNamed(node, "verdict") ?? document.fail(node, `the action has no "verdict". ${example}`);
  const reason = memberNamed(node, "reason");
  if (reason && reason.type !== "string") document.fail(reason, `"reason" needs text. ${example}`);
  if (reason && reason.value.length > POLICY_LIMITS.reasonLength)
    document.fail(reason, `over the limit of ${POLICY_LIMITS.reasonLength} characters for a reason. Shorten it`);
  return { verdict: readVerdict(document, verdict), reason: reason?.value.trim() || undefined };
}

/** Where patterns could stand too, an object is an action only if its reason is none. */
function isAction(node: JsonNode): boolean {
  const reason = memberNamed(node, "reason")?.value;
  const isText = typeof reason === "string" && !isOneOf(VERDICTS, reason.trim().toLowerCase());
  return node.type === "string" || (isText && memberNamed(node, "verdict") !== undefined);
}

function addRule(reader: Reader, at: JsonNode, rule: Omit<Rule, "file" | "line">): void {
  const { fail, position } = reader.document;
  const { rules, patternLength, optionalFolders } = POLICY_LIMITS;
  if (reader.rules.length === rules) fail(at, `over the limit of ${rules} rules. Merge some with wildcards`);
  if (Math.max(rule.pattern.length, rule.key.length) > patternLength) {
    fail(at, `over the limit of ${patternLength} characters for a key or a pattern. Shorten it with a wildcard`);
  }
  if (rule.pattern.split(OPTIONAL_FOLDERS).length > optionalFolders + 1) {
    fail(at, `over the limit of ${optionalFolders} "**/" in a pattern. Use "*", which also crosses folders`);
  }
  if (rule.key === "title" && rule.verdict === "allow") {
    fail(
      at,
      'a title rule cannot allow, because titles are cut short. Write "ask" or "deny", or allow the command under "bash"',
    );
  }
  reader.rules.push({ ...rule, isLocked: reader.isLocked, file: reader.file, line: position(at).line });
}

function readCategory(reader: Reader, { key, keyNode, value }: Member, workspace?: string): void {
  const { document } = reader;
  if (key === "") document.fail(keyNode, 'the category is empty. Name one, such as "bash", or write "*"');
  if (key === "exact")
    document.fail(keyNode, '"exact" is not a category. Move it to the top level, beside "permission"');
  // fx's own key for waiting on a command, and for stopping one.
  const isFxShell =
    key === "shell" && value.type === "object" && membersOf(value).every(({ key }) => /^(interact|stop)$/.test(key));
  const [foreign, problem] = [
    foreignKeyProblem(key, "category") ?? serverKeyProblem(key),
    isFxShell ? undefined : keyProblem(key),
  ];
  if (foreign) warn(reader, "foreign-key", keyNode, foreign);
  else if (problem) warn(reader, "misspelt-key", keyNode, problem);

  if (isAction(value)) {
    addRule(reader, keyNode, { key, pattern: "*", ...readAction(reader, value), workspace });
    return;
  }
  if (value.type !== "object") {
    const orConvert = value.type === "array" ? `, or if the file is another agent's, ${CONVERT}` : "";
    document.fail(
      value,
      `"${key}" needs an action or an object of patterns. Write it as {"pattern": "allow"}${orConvert}`,
    );
  }
  for (const member of readMembers(reader, value)) {
    const rule = { key, pattern: member.key, ...readAction(reader, member.value), workspace };
    if (rule.pattern === "") document.fail(member.keyNode, 'the pattern is empty. Write "*" to match everything');
    addRule(reader, member.keyNode, rule);
    const mismatch = patternProblem(key, member.key);
    if (mismatch)
      warn(reader, key === "kind" || key === "web_fetch" ? "dead-rule" : "never-matches", member.keyNode, mismatch);
  }
}

function readPermission(reader: Reader, { keyNode, value }: Member, workspace?: string): void {
  if (value.type === "object") {
    for (const member of readMembers(reader, value)) readCategory(reader, member, workspace);
  } else if (value.type === "string") {
    addRule(reader, keyNode, { key: "*", pattern: "*", verdict: readVerdict(reader.document, value), workspace });
  } else {
    reader.document.fail(value, '"permission" needs an action or an object. Write it as {"bash": {"git *": "allow"}}');
  }
}

function warnOfNearMisses(reader: Reader, members: Member[], known: string[]): void {
  for (const { key, keyNode, value } of members) {
    const likely = known.includes(key) ? undefined : likelyName(key, known);
    const foreign = foreignKeyProblem(key, "top") ?? (value.type === "object" && foreignKeyProblem(key, "object"));
    if (foreign) warn(reader, "foreign-key", keyNode, foreign);
    else if (likely) warn(reader, "misspelt-key", keyNode, `"${key}" is ignored. Did you mean "${likely}"?`);
  }
}

function readWorkspaces(reader: Reader, node: JsonNode): void {
  const { fail } = reader.document;
  if (node.type !== "object")
    fail(node, '"workspaces" needs an object. Write it as {"/path/to/project": {"permission": …}}');
  for (const { key, keyNode, value } of readMembers(reader, node)) {
    if (!/^(\/|~(\/|$)|[A-Za-z]:[\\/]|\\\\)/.test(key))
      fail(keyNode, `"${key}" is not an absolute path. Write the workspace's whole path`);
    if (value.type !== "object") fail(value, 'a workspace needs an object. Write it as {"permission": …}');
    const members = readMembers(reader, value);
    warnOfNearMisses(reader, members, ["permission"]);
    for (const member of members) {
      if (member.key === "exact")
        fail(member.keyNode, '"exact" belongs at the top level. Move it there, and give each entry a "cwd"');
      if (member.key === "permission") readPermission(reader, member, key);
    }
  }
}

function readExact(reader: Reader, node: JsonNode): void {
  const document: JsonDocument = reader.document;
  const mend = "Remove the entry, and add it again with `acp-fx policy remember`";
  if (node.type !== "array") document.fail(node, '"exact" needs a list. Write it as []');
  for (const entry of node.children ?? []) {
    const [id, action, tool, input, cwd] = EXACT_KEYS.map((key) => memberNamed(entry, key));
    const parsed = input && plainValue(input);
    if (
      id?.type !== "string" ||
      !action ||
      tool?.type !== "string" ||
      !isObject(parsed) ||
      (cwd && cwd.type !== "string")
    ) {
      document.fail(entry, `an exact rule needs "id", "action", "tool" and an object of "arguments". ${mend}`);
    }
    const verdict = readVerdict(document, action);
    if (verdict === "ask" || verdict === "pass")
      document.fail(action, `an exact rule cannot ${verdict}. Write "allow" or "deny"`);
    addRule(reader, entry, {
      key: "exact",
      pattern: id.value,
      verdict,
      exact: { tool: tool.value, input: parsed, cwd: cwd?.value },
    });
  }
}

/** A file of settings with no rules at all is a policy only if it is plainly the kind that could have had some. */
function checkItIsAPolicy(reader: Reader, members: Member[]): void {
  const document: JsonDocument = reader.document;
  if (members.some(({ key }) => RULE_KEYS.includes(key))) return;
  const near = members.find(({ key }) => likelyName(key, ["permission"]));
  const foreign = members.find(({ key, value }) => foreignKeyProblem(key, "top") && value.type === "object");
  if (foreign && (foreign !== near || membersOf(foreign.value).some(({ value }) => value.type !== "object")))
    document.fail(foreign.keyNode, `the file has no rules that acp-fx reads. ${foreignKeyProblem(foreign.key, "top")}`);
  if (near)
    document.fail(
      near.keyNode,
      `the file has no rules. Rename "${near.key}" to "permission", or if it is another agent's, ${CONVERT}`,
    );
  const mode = members.find(({ key }) => key === "permission_mode");
  if (!mode)
    document.fail(
      document.root,
      `not a policy: it has no "permission" key. Write {"permission": {"*": "ask"}}, or run \`acp-fx policy init\`. If it is another agent's, ${CONVERT}`,
    );
  warn(
    reader,
    "no-rules",
    mode.keyNode,
    'the file has no rules, and "permission_mode" is not one, so everything is asked about. Add a "permission" key',
  );
}

export function parsePolicyFile(text: string, file: string): PolicyFile {
  if (holdsForeignRules(text))
    throw new InputError(`${file}:1:1: not a policy, but another agent's rule file. To use its rules, ${CONVERT}.`);
  const document = parseDocument(text, file);
  const locked = memberNamed(document.root, "locked");
  const reader: Reader = { document, file, rules: [], warnings: [], isLocked: locked?.value === true || undefined };
  const members = readMembers(reader, document.root);
  checkItIsAPolicy(reader, members);
  const lookalike = lookalikeProblem(file) ?? lookalikeProblem(memberNamed(document.root, "$schema")?.value);
  if (lookalike) warn(reader, "foreign-key", document.root, lookalike);
  if (locked && locked.type !== "boolean")
    warn(
      reader,
      "misspelt-key",
      locked,
      `"locked" is ${document.quote(locked)}, so the file is not locked. Write true, without quotes`,
    );
  warnOfNearMisses(reader, members, [...RULE_KEYS, "locked"]);
  for (const member of members) if (member.key === "permission") readPermission(reader, member);
  for (const { key, value } of members) if (key === "workspaces") readWorkspaces(reader, value);
  for (const { key, value } of members) if (key === "exact") readExact(reader, value);
  return { file, rules: reader.rules, warnings: reader.warnings };
}

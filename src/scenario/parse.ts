import { dirname, isAbsolute, join } from "node:path";
import { mergeFields } from "../acp/tracker.ts";
import type { Dialect } from "../agents/dialect.ts";
import { AGENTS, dialectOf, findAgent, readCall } from "../agents/registry.ts";
import { isObject, isStringList, type JsonObject } from "../base/json.ts";
import { type JsonDocument, type JsonNode, type Member, membersOf, parseDocument, plainValue } from "../base/jsonc.ts";
import { likelyName } from "../base/text.ts";
import { callFromArguments, callFromSubject } from "../calls/written.ts";
import type { Call } from "../model/call.ts";
import { categoryNamed } from "../model/categories.ts";
import { absolute, flavourOf, NEUTRAL_PLACE, normalisePlace, type Place } from "../model/place.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Context } from "../plan/context.ts";
import { type Disk, diskOf } from "../plan/disk.ts";
import { keyProblem } from "../policy/misspellings.ts";
import { readVerdict } from "../policy/parse.ts";

export interface WrittenCall {
  call: Call;
  expect: Verdict;
  line: number;
}

/** Its paths are relative to where acp-fx runs. */
export interface Scenario {
  file: string;
  policies: string[];
  place: Context;
  dialect?: Dialect;
  calls: WrittenCall[];
  recordings: string[];
}

export const SCENARIO_ENDING = /\.scenario\.jsonc?$/;
export const SCENARIO_LIMIT_MIB = 8;

/** A scenario's path without its ending, after which the files beside it are named. */
export const stemOf = (file: string): string =>
  file.replace(SCENARIO_ENDING.test(file) ? SCENARIO_ENDING : /\.jsonc?$/, "");

const SCENARIO_KEYS = [
  "policy",
  "workspace",
  "home",
  "agent",
  "files",
  "calls",
  "recordings",
  "$schema",
  "description",
];
const NOTE_KEYS = ["why", "name", "id", "description"];

/** A repeated key would silently drop the tests under the first. */
function uniqueMembers(document: JsonDocument, node: JsonNode): Map<string, Member> {
  const members = new Map<string, Member>();
  for (const member of membersOf(node)) {
    if (members.has(member.key))
      document.fail(member.keyNode, `"${member.key}" is given twice. Merge the two, or remove one`);
    members.set(member.key, member);
  }
  return members;
}

function readText(document: JsonDocument, member: Member | undefined): string | undefined {
  if (member && (member.value.type !== "string" || member.value.value.trim() === "")) {
    document.fail(member.value, `"${member.key}" needs text. Write it in double quotes`);
  }
  return member?.value.value.trim();
}

function readPaths(document: JsonDocument, member: Member | undefined, file: string): string[] {
  const paths = member ? [plainValue(member.value)].flat() : [];
  if (!isStringList(paths) || paths.some((path) => path.trim() === "")) {
    return document.fail(
      member?.value ?? document.root,
      `"${member?.key}" needs a path or a list of paths. Write them relative to this file`,
    );
  }
  return paths
    .map((path) => path.trim().replaceAll("\\", "/"))
    .map((path) => (isAbsolute(path) ? path : join(dirname(file), path)));
}

function readSubject(
  document: JsonDocument,
  { key, keyNode, value }: Member,
  cwd: string | undefined,
  dialect: Dialect,
): Call {
  const given = plainValue(value);
  if (key === "toolCall") {
    if (!isObject(given)) document.fail(value, '"toolCall" needs an object. Copy it from a permission request');
    const call = readCall(dialect, mergeFields({}, given as JsonObject));
    return { ...call, cwd: cwd ?? call.cwd };
  }
  const problem = likelyName(key, ["toolCall"]) ? `"${key}" is not a key. Did you mean "toolCall"?` : keyProblem(key);
  if (problem) document.fail(keyNode, problem.replace(/\?$/, "? Rename it"));
  if (isObject(given)) return callFromArguments(key, { cwd, ...given });
  const isTransfer = /^(rename|copy)_file$/.test(categoryNamed(key) ?? "");
  if (isTransfer && isStringList(given) && given.length === 2)
    return callFromArguments(key, { source: given[0], destination: given[1] });
  if (typeof given !== "string")
    return document.fail(value, `"${key}" needs a command or a path. Write it in double quotes`);
  return callFromSubject(key, given, cwd);
}

function readWrittenCall(document: JsonDocument, node: JsonNode, dialect: Dialect): WrittenCall {
  const example = 'Write it as {"bash": "git push", "expect": "deny"}';
  const members = uniqueMembers(document, node);
  const expect = members.get("expect") ?? document.fail(node, `the call has no "expect". ${example}`);
  const [subject, extra] = [...members.values()].filter(({ key }) => ![...NOTE_KEYS, "expect", "cwd"].includes(key));
  if (!subject) return document.fail(node, `the call names no category. ${example}`);
  if (extra)
    document.fail(
      extra.keyNode,
      `the call has both "${subject.key}" and "${extra.key}". Keep one, or split it into two calls`,
    );
  const call = readSubject(document, subject, readText(document, members.get("cwd")), dialect);
  return { call, expect: readVerdict(document, expect.value), line: document.position(node).line };
}

function readPlace(document: JsonDocument, members: Map<string, Member>): Place {
  const [workspace = NEUTRAL_PLACE.workspace, home = NEUTRAL_PLACE.home] = ["workspace", "home"].map((key) => {
    const path = readText(document, members.get(key));
    const isAnchored =
      path === undefined ||
      path.startsWith("/") ||
      flavourOf(path) === "windows" ||
      (key === "workspace" && path.startsWith("~"));
    return isAnchored
      ? path
      : document.fail(
          members.get(key)?.value ?? document.root,
          `"${key}" is not an absolute path. It need not exist: write one such as "/home/dev/shop"`,
        );
  });
  return { workspace, home, flavour: flavourOf(workspace) };
}

/** A list of paths, or an object of paths and their text, which only matters for ignore files. */
function readDisk(document: JsonDocument, member: Member | undefined, place: Place): Disk | undefined {
  if (!member) return undefined;
  const given = plainValue(member.value);
  const files = isStringList(given) ? given.map((path) => [path, ""]) : isObject(given) ? Object.entries(given) : [[]];
  const normal = normalisePlace(place);
  const checked = files.map(([path, text]): [string, string] =>
    typeof path === "string" && path.trim() !== "" && typeof text === "string"
      ? [absolute(path.trim(), normal) + (/[\\/]$/.test(path.trim()) ? "/" : ""), text]
      : document.fail(
          member.value,
          '"files" needs a list of paths. Write it as [".env", "src/a.ts"], or as {".gitignore": "dist/"}',
        ),
  );
  return diskOf([[`${normal.workspace}/`, ""], ...checked]);
}

export function parseScenario(text: string, file: string): Scenario {
  const document: JsonDocument = parseDocument(text, file);
  const members = uniqueMembers(document, document.root);
  const policies = readPaths(document, members.get("policy"), file);
  for (const { key, keyNode } of members.values()) {
    const likely = likelyName(key, SCENARIO_KEYS);
    if (SCENARIO_KEYS.includes(key) || (policies.length === 0 && !likely)) continue;
    document.fail(
      keyNode,
      `"${key}" is not a scenario key. ${likely ? `Rename it to "${likely}"` : `Use one of ${SCENARIO_KEYS.join(", ")}`}`,
    );
  }
  if (policies.length === 0)
    document.fail(document.root, 'not a scenario: it names no "policy". Write {"policy": "rules.json", "calls": […]}');

  const agent = readText(document, members.get("agent"));
  const dialect = agent === undefined ? undefined : findAgent(agent);
  if (agent !== undefined && !dialect) {
    document.fail(
      members.get("agent")?.value ?? document.root,
      `"${agent}" is not a known agent. Remove it, or write one of ${AGENTS.map(({ id }) => id).join(", ")}`,
    );
  }
  const place = readPlace(document, members);
  const calls = members.get("calls")?.value;
  if (calls && calls.type !== "array") document.fail(calls, '"calls" needs a list. Put the calls in [ ]');
  return {
    file,
    policies,
    place: { ...place, disk: readDisk(document, members.get("files"), place) },
    dialect,
    calls: (calls?.children ?? []).map((node) => readWrittenCall(document, node, dialect ?? dialectOf(undefined))),
    recordings: readPaths(document, members.get("recordings"), file),
  };
}

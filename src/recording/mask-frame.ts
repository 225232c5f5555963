// Masks the strings of a frame in place, so that every other byte stays as its sender wrote it.

import { AGENTS } from "../agents/registry.ts";
import { type ByteString, decodeText, encodeText } from "../base/bytes.ts";
import { asString, tryParseJson } from "../base/json.ts";
import { scanTokens } from "../base/json-text.ts";
import { words } from "../base/text.ts";
import { decodeBase64, isEncodedText } from "../secrets/base64.ts";
import { CLOUD_MEMBER } from "../secrets/forms/cloud.ts";
import { applyReplacements, type Masker, type Replacement } from "../secrets/masker.ts";
import { isSecretName, type Secrecy, secrecyOf } from "../secrets/names.ts";
import { isInert, isPlainSetting, isSecretValue, looksLikeKey } from "../secrets/values.ts";

/** Members in which the protocol carries credentials under names of any kind. */
const CARRIER_HINT = /"(?:env|headers|accept|elicitation\\?\/create)"/;
const BETWEEN_TOKENS = /^\s*(?:(?:-?\d[\d.eE+-]*|true|false|null)\s*)?$/;
const CARRIERS = new Set(["env", "headers"]);
const NAME_AFTER = /^\s*,\s*"name"\s*:\s*"([^"]*)"/;
const QUERY_VALUE = /(?<=[?&#][\w-]{1,40}=)[^&#]+/g;
/** What a replay steers by. */
const PROTOCOL_KEY = /^(jsonrpc|method|sessionUpdate|kind|status|outcome|optionId|stopReason)$/;
/** The names and tags that nearly every frame is made of. */
const PROTOCOL_WORDS = new Set(
  words("jsonrpc id method params result sessionId update sessionUpdate toolCallId status content type text"),
);
/** Members that hold a file's content or what a tool printed. */
const OUTPUT_KEY =
  /^(text|content|output|rawOutput|stdout|stderr|originalFile|(old|new)_?(text|string)|(unified_)?diff)$/i;
/** Where a call's arguments are. A rule can see all of a tool's, whatever they are called. */
const INPUT_KEY = /^(rawInput|tool_input|input|args)$/;

interface Level {
  /** The key that this object or array is the value of. */
  under: string;
  /** The key of the member being read. In an array, the item before this one. */
  key: string;
  isArray: boolean;
  /** The `name` of a `{name, value}` pair. */
  name?: string;
  within?: "input" | "output";
}

/** What the frame as a whole is. Each is worked out once, and only if a string needs to know. */
type Traits = Record<"isTerminalOutput" | "isAcceptedForm" | "isInvitation" | "isResult", () => boolean>;

function traitsOf(raw: string): Traits {
  const once = (pattern: RegExp): (() => boolean) => {
    let answer: boolean | undefined;
    return () => (answer ??= pattern.test(raw));
  };
  return {
    isTerminalOutput: once(/"terminal_(output_chunk|update)"/),
    isAcceptedForm: once(/"action"\s{0,80}:\s{0,80}"accept"/),
    isResult: once(/"status" ?: ?"(completed|failed)"|"result" ?:/),
    isInvitation: once(/"elicitation\\?\/create"/),
  };
}

function maskBase64(data: string, masker: Masker): string {
  const bytes = decodeBase64(data);
  const masked = masker.output(bytes);
  return masked === bytes ? data : Buffer.from(masked, "latin1").toString("base64");
}

/** Some agents say in a call's text what it did, or what its arguments are, and a rule sees that much of it. */
function maskCallText(text: string, traits: Traits, masker: Masker): string {
  if (text.startsWith("{") && !traits.isResult()) return masker.text(text);
  const note = AGENTS.map(({ callsOnly }) => callsOnly?.text?.(text)).find(Boolean);
  return note ? masker.text(note) + masker.output(text.slice(note.length)) : masker.output(text);
}

/** For a value whose name, or whose option in a list of arguments, says that it is a secret. */
export function secrecyByName(name: string, value: string): Secrecy | undefined {
  const secrecy = secrecyOf(name);
  return secrecy && !value.startsWith("--") && isSecretValue(name, secrecy, value) ? secrecy : undefined;
}

function secrecyByPlace(value: string, levels: Level[], traits: Traits): Secrecy | undefined {
  const { under = "", key = "", isArray = false, name = "" } = levels.at(-1) ?? {};
  const isPair = key === "value" && !isArray;
  const ownName = isPair ? name : key;
  const byName = !isArray || key.startsWith("-") ? secrecyByName(ownName, value) : undefined;
  if (byName) return byName;
  if (isSecretName(under) && looksLikeKey(value)) return "possible";
  if (under === "data" && isEncodedText(value)) return "likely";

  const isCarried = (isPair && CARRIERS.has(levels.at(-2)?.under ?? "")) || (!isArray && CARRIERS.has(under));
  const isFormAnswer = under === "content" && levels.length === 3 && traits.isAcceptedForm();
  if (!isCarried && !isFormAnswer) return undefined;
  if (isSecretName(ownName)) return isInert(value) ? undefined : secrecyOf(ownName);
  return isPlainSetting(value) ? undefined : "possible";
}

function maskString(value: string, levels: Level[], traits: Traits, masker: Masker): string {
  const { under, key = "", isArray = false, within } = levels.at(-1) ?? {};
  if (!isArray && PROTOCOL_KEY.test(key) && /^[\w./]{1,40}$/.test(value)) return value;
  if ((key === "cwd" && levels.length <= 2) || under === "place") masker.spare(value);
  if (key === "data" && traits.isTerminalOutput()) return maskBase64(value, masker);

  const secrecy = secrecyByPlace(value, levels, traits);
  if (secrecy) {
    // Find the secret within it too, as in a database URL, so that it is known when it comes up alone.
    masker.learnFrom(value);
    return masker.whole(value, secrecy);
  }
  const isServerAddress = key === "url" && levels.at(-2)?.under === "mcpServers";
  if (isServerAddress || (key === "url" && levels.length === 2 && traits.isInvitation()))
    return masker.text(value.replace(QUERY_VALUE, (part) => (isInert(part) ? part : masker.whole(part, "likely"))));

  const isContent = !isArray && OUTPUT_KEY.test(key);
  if (within === "input") return isContent && value.includes("\n") ? masker.output(value) : masker.text(value);
  if (within === "output" || (key === "output" && !isArray)) return masker.output(value);
  return isContent ? maskCallText(value, traits, masker) : masker.text(value);
}

function levelInside(parent: Level | undefined, isArray: boolean): Level {
  const under = parent && !parent.isArray ? parent.key : "";
  let within = parent?.within;
  if (!within && INPUT_KEY.test(under)) within = "input";
  if (!within && under === "rawOutput") within = "output";
  return { under, key: "", isArray, within };
}

function stringAt(raw: ByteString, start: number, end: number): string | undefined {
  const inside = raw.slice(start + 1, end - 1);
  return /^[\w./-]{0,80}$/.test(inside)
    ? inside
    : asString(tryParseJson(decodeText(raw.slice(start, end) as ByteString)));
}

/** Nothing, if there is text outside the strings, where it would not be looked at. */
function maskJson(raw: ByteString, masker: Masker): ByteString | undefined {
  const traits = traitsOf(raw);
  const levels: Level[] = [];
  const replacements: Replacement[] = [];
  let previous = "";
  let readTo = 0;
  scanTokens(raw, (token, start, end) => {
    if (start > readTo && !BETWEEN_TOKENS.test(raw.slice(readTo, start))) return false;
    const level = levels.at(-1);
    if (token === "{" || token === "[") levels.push(levelInside(level, token === "["));
    if (token === "}" || token === "]") levels.pop();
    if (token === '"') {
      const value = stringAt(raw, start, end);
      if (value === undefined) return false;
      const isKey = level !== undefined && !level.isArray && previous !== ":";
      if (level?.key === "value" && !isKey) level.name ??= NAME_AFTER.exec(raw.slice(end, end + 120))?.[1];
      let masked = value;
      if (!PROTOCOL_WORDS.has(value.slice(0, 16)))
        masked = isKey ? masker.text(value) : maskString(value, levels, traits, masker);
      if (masked !== value) replacements.push({ start, end, placeholder: encodeText(JSON.stringify(masked)) });
      if (level && !isKey && /^name$/i.test(level.key)) level.name = value;
      if (level && (isKey || level.isArray)) level.key = value;
    }
    previous = token;
    readTo = end;
    return true;
  });
  return BETWEEN_TOKENS.test(raw.slice(readTo)) ? (applyReplacements(raw, replacements) as ByteString) : undefined;
}

export function maskFrame(raw: ByteString, masker: Masker): ByteString {
  if (!masker.mayHoldSecret(raw) && !CARRIER_HINT.test(raw)) return raw;
  // Its strings are masked one by one, but only the members beside such a value say what it is.
  if (CLOUD_MEMBER.test(raw)) masker.learnFrom(raw);
  const learned = masker.learned();
  const masked = maskJson(raw, masker);
  if (masked === undefined) return masker.output(raw) as ByteString;
  // A secret found late in the frame may have stood earlier in it as well.
  return masker.learned() > learned && masker.holdsLearned(masked) ? (maskJson(masked, masker) ?? masked) : masked;
}

// Masks the strings of a frame in place, so that every other byte stays as its sender wrote it.

import { type ByteString, decodeText, encodeText } from "../base/bytes.ts";
import { tryParseJson } from "../base/json.ts";
import { scanTokens } from "../base/json-text.ts";
import { applyReplacements, type Masker, type Replacement } from "../secrets/masker.ts";
import { isInert, isPlainSetting, isSecretName } from "../secrets/names.ts";

/** Members in which the protocol carries credentials under names of any kind. */
const CARRIER_HINT = /"(?:env|headers|data|accept|elicitation\\?\/create)"/;
const NAME_AFTER = /^\s*,\s*"name"\s*:\s*"([^"]*)"/;
const CARRIERS = new Set(["env", "headers"]);
/** What a replay steers by. */
const PROTOCOL_KEYS = new Set([
  "jsonrpc",
  "method",
  "sessionUpdate",
  "kind",
  "status",
  "outcome",
  "optionId",
  "stopReason",
]);

interface Level {
  /** The key that this object or array is the value of. */
  under: string;
  /** The key of the member being read. In an array, the item before this one. */
  key: string;
  isArray: boolean;
  /** The `name` of a `{name, value}` pair. */
  name?: string;
}

function maskBase64(data: string, masker: Masker): string {
  const bytes = Buffer.from(data, "base64").toString("latin1");
  const masked = masker.text(bytes);
  return masked === bytes ? data : Buffer.from(masked, "latin1").toString("base64");
}

function maskString(value: string, levels: Level[], raw: string, masker: Masker): string {
  const { under = "", key = "", isArray = false, name = "" } = levels.at(-1) ?? {};
  if (!isArray && PROTOCOL_KEYS.has(key) && /^[\w./]{1,40}$/.test(value)) return value;
  if (key === "cwd" && levels.length === 2) masker.spare(value);
  if (key === "data" && /"terminal_(output_chunk|update)"/.test(raw)) return maskBase64(value, masker);

  const isPair = key === "value" && !isArray;
  const isNamedSecret = isArray ? key.startsWith("-") && isSecretName(key) : isSecretName(isPair ? name : key);
  const isCarried = (isPair && CARRIERS.has(levels.at(-2)?.under ?? "")) || (!isArray && CARRIERS.has(under));
  const isFormAnswer = under === "content" && levels.length === 3 && /"action"\s*:\s*"accept"/.test(raw);
  if ((isNamedSecret && !isInert(value)) || ((isCarried || isFormAnswer) && !isPlainSetting(value))) {
    // Find the secret within it too, as in a database URL, so that it is known when it comes up alone.
    masker.find(value);
    return masker.whole(value, !isNamedSecret);
  }
  const isInvitation = key === "url" && levels.length === 2 && /"elicitation\\?\/create"/.test(raw);
  return masker.text(
    isInvitation
      ? value.replace(/(?<=[?&#][\w-]{1,40}=)[^&#]+/g, (part) => (isInert(part) ? part : masker.whole(part)))
      : value,
  );
}

function maskJson(raw: ByteString, masker: Masker): ByteString {
  const levels: Level[] = [];
  const replacements: Replacement[] = [];
  let previous = "";
  scanTokens(raw, (token, start, end) => {
    const level = levels.at(-1);
    if (token === "{" || token === "[")
      levels.push({ under: level && !level.isArray ? level.key : "", key: "", isArray: token === "[" });
    if (token === "}" || token === "]") levels.pop();
    if (token === '"') {
      const value = JSON.parse(decodeText(raw.slice(start, end) as ByteString)) as string;
      const isKey = level !== undefined && !level.isArray && previous !== ":";
      if (level?.key === "value" && !isKey) level.name ??= NAME_AFTER.exec(raw.slice(end, end + 120))?.[1];
      const masked = isKey ? masker.text(value) : maskString(value, levels, raw, masker);
      if (masked !== value) replacements.push({ start, end, placeholder: encodeText(JSON.stringify(masked)) });
      if (level && !isKey && level.key === "name") level.name = value;
      if (level && (isKey || level.isArray)) level.key = value;
    }
    previous = token;
  });
  return applyReplacements(raw, replacements) as ByteString;
}

export function maskFrame(raw: ByteString, masker: Masker): ByteString {
  if (!masker.mayHoldSecret(raw) && !CARRIER_HINT.test(raw)) return raw;
  if (tryParseJson(raw) === undefined) return masker.text(raw) as ByteString;
  const masked = maskJson(raw, masker);
  // A secret found late in the frame may have stood earlier in it as well.
  return masked === raw ? raw : maskJson(masked, masker);
}

// The JSON of aws, az, gcloud, terraform and vault, where a secret often has a plain name such as `value`.
import type { Span } from "../../base/json-text.ts";
import { isSecretName } from "../names.ts";
import { isSecretValue, looksLikeKey } from "../values.ts";
import { groupOf, matchAt, type SecretForm, spansWithin, textOf } from "./form.ts";

const NAMES = "value|plaintext|primary(?:key)?|secondary|keymaterial|stringseed|secret_id";
const MEMBER = new RegExp(String.raw`(?:${NAMES})" ?: ?"((?:[^"\\\n]|\\.){1,16384})"`, "diy");
/** One that may hold a key, and is not inside a string. */
export const CLOUD_MEMBER = new RegExp(String.raw`(?:${NAMES})" ?: ?"[\w+/=.~-]{16}`, "i");
/** What another member of the same object says, if the value is a secret. */
const SAYS_SECRET = /"type": ?"(?:securestring|concealed|encrypted|sensitive)"|"sensitive": ?true|\/secrets\//i;
const NAME_MEMBER = /"\w{0,20}(?:name|key|label)": ?"(?:[^"]{0,200}\/)?([\w.-]{1,80})"/gi;
const FARTHEST_MEMBER = 1000;

const SECTION_STARTS = [
  /secretstring": ?["\n]\{/,
  /(?:function|system)keys": ?\{/,
  /(?:unseal|recovery)_keys\w{0,4}": ?\[/,
  /payload": ?\{\s{0,80}"data"/,
  /renewable": ?\w{4,5},\s{0,80}"data": ?\{(?:\s{0,80}"data": ?\{)?/,
];
const SECTION = new RegExp(`(?:${SECTION_STARTS.map(({ source }) => source).join("|")})([^{}\\]]{1,16384})`, "diy");
const SECTION_VALUE = /"([\w+/=.~-]{16,})"(?! ?:)/dg;

/** Where the object around `from` ends, going one way. */
function edgeOfObject(text: string, from: number, step: 1 | -1): number {
  let at = from;
  for (let depth = 0; depth >= 0 && Math.abs(at - from) < FARTHEST_MEMBER && text[at] !== undefined; at += step)
    if (text[at] === "{" || text[at] === "}") depth += text[at] === "{" ? step : -step;
  return Math.max(0, at);
}

function isCalledSecret(text: string, { start, end }: Span): boolean {
  const others = text.slice(edgeOfObject(text, start - 1, -1), start) + text.slice(end, edgeOfObject(text, end, 1));
  return SAYS_SECRET.test(others) || [...others.matchAll(NAME_MEMBER)].some(([, name = ""]) => isSecretName(name));
}

/** Unlike an id, a checksum or a path, it is one long run of letters in both cases. */
const isBareKey = (value: string): boolean =>
  /^[\w+/-]{24,}={0,6}$/.test(value) && /[a-z]/.test(value) && /[A-Z]/.test(value) && looksLikeKey(value);

export const cloudMembers: SecretForm = {
  words: String.raw`value" value\ plaintext primary" primary\ primarykey secondary keymaterial stringseed secret_id`,
  read({ text, found }, at) {
    const span = groupOf(matchAt(MEMBER, text, at), 1);
    if (!span) return;
    const value = textOf(text, span);
    const isPlainName = /^(value|primary|secondary)/i.test(text.slice(at, at + 9));
    if (isSecretValue("value", "sure", value) && isCalledSecret(text, span))
      found.push({ ...span, secrecy: "sure", isLiteral: true });
    else if (isSecretValue("value", "possible", value) && (!isPlainName || isBareKey(value)))
      found.push({ ...span, secrecy: "possible" });
  },
};

/** Whatever looks like a key in one of these is one. */
export const cloudSections: SecretForm = {
  words: String.raw`secretstring functionkeys systemkeys unseal_keys recovery_keys payload" payload\ renewable`,
  read(scan, at) {
    const section = at < scan.searchedTo ? undefined : groupOf(matchAt(SECTION, scan.text, at), 1);
    if (!section) return;
    for (const span of spansWithin(SECTION_VALUE, scan.text, section))
      if (isSecretValue("value", "possible", textOf(scan.text, span))) scan.found.push({ ...span, secrecy: "likely" });
    scan.searchedTo = section.end;
  },
};

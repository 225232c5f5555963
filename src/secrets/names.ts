// What a name says about the value that it is given, and the names that masked values get.

/**
 * Under a `sure` name, such as `password`, even a plain word is a secret. A `likely` one, such as `token`, has other
 * uses in code. A `possible` one, such as `key`, mostly has.
 */
export type Secrecy = "sure" | "likely" | "possible";

/** Every name that has any secrecy holds one of these. */
export const NAME_WORDS = "secret token pass pwd _pw key auth bearer cookie cred salt pepper _pat _dsn psk sig session";
export const LONGEST_NAME = 80;

const SURE = [
  /(secret|password|passwd|passphrase|passcode|authorization)$/,
  /(api|secret|private|access|signing|encryption|license|master|auth|account|app|shared|preshared)_?key$/,
  /(api|auth|access|refresh|bearer|bot|personal|private|secret|session)_?token$/,
  /(db|database|sql|pg|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|proxy|require|store|key)_?(pass|pwd|pw)$/,
  /^(masterauth|psk|wpa_psk)$/,
];
const LIKELY = /(token|credential|cookie|(^|_)(pass|pwd|o?auth|creds?|salt|pepper|bearer)|_(pw|pat|dsn|psk))$/;
const LIKELY_CONSTANT = /(_key|(?<!by|com)pass)$|(^|_)(secret|password|token)_/;
const POSSIBLE = /(key|(^|_)(sig|signature|session|sessionid))$|(^|_)(secret|password|token)_/;
/** Endings that leave a name's meaning as it was. */
const QUALIFIERS = /(_(string|str|value|data|base|b|hex|raw|plain|prod|production|staging|dev|test|live|old|new)\d*)+$/;
const DESCRIBES_SECRET =
  /_(file|path|dir|url|uri|name|ref|ids?|type|length|count|limit|size|ttl|expiry|header|field|prompt|endpoint|usage|budget|stdin|env)$/;
const NOT_SECRET =
  /(public|primary|foreign|cache|sort|partition|idempotency)_?key$|(page|next|progress|continuation|cancellation)_token$|(existing|pull)_secret$/;

export const PLACEHOLDER = /MASKED_SECRET_(\d+)/g;
export const placeholder = (number: number): string => `MASKED_SECRET_${number}`;
export const holdsPlaceholder = (text: string): boolean => text.includes("MASKED_SECRET_");

/** What `mask --calls-only` and the audit log leave in place of a text. */
export const DROPPED = "(dropped)";

export const isConstantCase = (name: string): boolean => /^[A-Z][A-Z\d_]*$/.test(name);

function secrecyOfWords(words: string, isConstant: boolean): Secrecy | undefined {
  if (NOT_SECRET.test(words) || DESCRIBES_SECRET.test(words)) return undefined;
  if (SURE.some((ending) => ending.test(words))) return "sure";
  if (LIKELY.test(words) || (isConstant && LIKELY_CONSTANT.test(words))) return "likely";
  return POSSIBLE.test(words) ? "possible" : undefined;
}

function classify(name: string): Secrecy | undefined {
  if (holdsPlaceholder(name) || name === "PWD") return undefined;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/^-+/, "")
    .replace(/[-.]/g, "_")
    .toLowerCase()
    .replace(/_?\d+$/, "")
    .replace(QUALIFIERS, "");
  const own = secrecyOfWords(words, isConstantCase(name));
  if (own || !words.endsWith("s")) return own;
  // A plural also counts things, and names sections.
  const singular = secrecyOfWords(words.slice(0, -1), isConstantCase(name));
  return singular === "sure" ? "likely" : singular;
}

const REMEMBERED_NAMES = 5000;
const classified = new Map<string, Secrecy | undefined>();

export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  if (!classified.has(name)) {
    if (classified.size === REMEMBERED_NAMES) classified.clear();
    // A copy, since a slice would keep the whole text that it came from in memory.
    classified.set([...name].join(""), classify(name));
  }
  return classified.get(name);
}

export function isSecretName(name: string): boolean {
  const secrecy = secrecyOf(name);
  return secrecy === "sure" || secrecy === "likely";
}

// Which names and values look like secrets. A wrong yes hides code or changes a verdict, so each test is narrow.

const SECRET_ENDING =
  /(secret|token|password|passwd|passphrase|credentials?|apikey|authorization|cookie|_pass|_pwd|_pat|_auth|_dsn)$/;
const SECRET_KEY =
  /(api|secret|private|access|signing|encryption|license|master|auth|service|account|client|app)_?key$/;
const SECRET_WITHIN = /(^|_)(secret|password|token)(_|$)/;
const DESCRIBES_SECRET =
  /_(file|path|dir|url|uri|name|id|ids|type|length|count|limit|size|ttl|expiry|header|field|prompt|endpoint|usage|budget|stdin|env)$/;
const NOT_SECRET =
  /(public|primary|foreign|cache|sort|partition|idempotency)_key$|(page|next|progress|continuation|cancellation)_token$/;

export const PLACEHOLDER = /MASKED_SECRET_(\d+)/g;
export const placeholder = (number: number): string => `MASKED_SECRET_${number}`;
export const holdsPlaceholder = (text: string): boolean => text.includes("MASKED_SECRET_");

export const isConstantCase = (name: string): boolean => /^[A-Z][A-Z\d_]*$/.test(name);

export function isSecretName(name: string): boolean {
  if (name.length > 80) return false;
  const snake = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/^-+/, "")
    .replace(/[-.]/g, "_")
    .toLowerCase()
    .replace(/_?\d+$/, "");
  if (NOT_SECRET.test(snake) || DESCRIBES_SECRET.test(snake) || holdsPlaceholder(name)) return false;
  return (
    SECRET_ENDING.test(snake) ||
    SECRET_KEY.test(snake) ||
    (isConstantCase(name) && (snake.endsWith("_key") || SECRET_WITHIN.test(snake)))
  );
}

const NO_VALUE =
  /^(true|false|null|none|nil|undefined|yes|no|on|off|include|omit|same-origin|\d{1,5}|\*+|…|\.\.\.|<.*>|)$/i;
const PATH =
  /^((~|\.{1,2})\/|\/(Users|home|tmp|var|etc|run|usr|opt|root)\/|(\/[a-z\d_.-]+)+$|\.env\b)|\.(pem|key|json|txt|env|ya?ml|p12)$/;

/** Not a secret whatever it is called: a switch, a path, a reference to a variable, or what was masked before. */
export function isInert(value: string): boolean {
  return NO_VALUE.test(value) || PATH.test(value) || /^\$(\{\w+\}|[A-Z_]+)$/.test(value) || holdsPlaceholder(value);
}

/** A setting rather than a credential, such as `production` or `application/json`. */
export function isPlainSetting(value: string): boolean {
  return isInert(value) || /^([a-z]{1,12}(\/[a-z+-]{1,24})?|[a-z]{2}_[A-Z]{2}\.UTF-8)$/.test(value);
}

export const looksRandom = (value: string): boolean => value.length >= 7 && /\d/.test(value) && /[A-Za-z]/.test(value);

/** Words joined as in a variable's or a type's name. */
export const isIdentifier = (value: string): boolean =>
  /^[A-Za-z][a-z]+(_[a-z]+|[A-Z][a-z]+)+$|^([A-Z][a-z]+\d{0,3}){2,}$/.test(value);

/** Safe to mask wherever it turns up again: no ordinary word or command would be hit. */
export function isDistinctive(value: string): boolean {
  return looksRandom(value) || value.length >= 12 || (value.length >= 8 && /[^a-z_-]/.test(value));
}

// Which values look like secrets.
import { looksGenerated, SAMPLE_LENGTH } from "./generated.ts";
import { holdsPlaceholder, type Secrecy } from "./names.ts";

const NO_VALUE =
  /^(true|false|null|none|nil|undefined|yes|no|on|off|include|omit|same-origin|required|optional|allow|ask|deny|\d{1,3}|0x\w{1,8}|#[\da-f]{6}|x{3,}|[\W_]*|<.*>|your[_-][a-z_-]+)$/i;
const PATH =
  /^((~|\.{1,2})\/|\/(Users|home|tmp|var|etc|run|usr|opt|root)\/|(\/[a-z\d_.-]+)+$|\.env\b|[A-Z]:\\)|\.(pem|key|json|txt|env|ya?ml|p12)$/;
/** What a shell, a template or a format string fills in. */
const REFERENCE = /^(\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$\d|[$#%]?\{.*\}|\$\(.*\)|%\w+%|%(\(\w+\))?[a-z])$/;

/** Not a secret whatever it is called: a switch, a path, a reference to a variable, or what was masked before. */
export function isInert(value: string): boolean {
  if (holdsPlaceholder(value)) return true;
  return value.length <= SAMPLE_LENGTH && (NO_VALUE.test(value) || PATH.test(value) || REFERENCE.test(value));
}

/** A setting rather than a credential, such as `production` or `application/json`. */
export function isPlainSetting(value: string): boolean {
  return isInert(value) || /^([a-z]{1,12}(\/[a-z+-]{1,24})?|[a-z]{2}_[A-Z]{2}\.UTF-8|\d{1,5})$/.test(value);
}

/** One long generated word, as a key is. */
export const looksLikeKey = (value: string): boolean =>
  value.length >= 16 && /^[\w+/=.~%:-]+$/.test(value) && !value.includes("://") && looksGenerated(value);

const mixesLettersAndDigits = (value: string): boolean =>
  value.length >= 7 && /\d/.test(value) && /[A-Za-z]/.test(value);

/** No folder, branch or program would be called this. */
export const isUnlikeAName = (value: string): boolean =>
  looksGenerated(value) || (mixesLettersAndDigits(value) && /[!#%^*?$&]/.test(value));

/** A commit, a checksum or a UUID, which commands and paths are full of. */
export const looksLikeId = (value: string): boolean => /^[\da-f-]+$/i.test(value);

/** Words joined as in a variable's or a type's name. */
export const isIdentifier = (value: string): boolean =>
  value.length <= 80 && /^_*[A-Za-z][a-z]+(_[a-z]+|[A-Z][a-z]+)+$|^[A-Z]+(_[A-Z]+)+$/.test(value);

/** Not an ordinary word, which would turn up everywhere. */
export function isDistinctive(value: string): boolean {
  return mixesLettersAndDigits(value) || value.length >= 12 || (value.length >= 8 && /[^a-z_-]/.test(value));
}

const SMALL_WORDS = /\b(the|an?|to|of|for|is|if|or|and|be|not|in|with|your|this|that|when|must|used?|enter|invalid)\b/i;
const SPEAKS_OF_SECRETS = /(?<![a-z])(password|passwd|passphrase|secret|token|key|authorization)s?(?![a-z])/i;
const bare = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");

/** A label, a message or a field's name, as in `password: "Enter your password"`. */
function describes(name: string, value: string): boolean {
  if (value.length > SAMPLE_LENGTH || mixesLettersAndDigits(value.slice(value.lastIndexOf(" ") + 1))) return false;
  if (/\s/.test(value)) return SMALL_WORDS.test(value) || SPEAKS_OF_SECRETS.test(value) || /^[^a-z]/.test(value);
  if (/^[A-Z]+([_-][A-Z\d]+)+$/.test(value) && SPEAKS_OF_SECRETS.test(value)) return true;
  const [ownWords, words] = [name, value].map(bare) as [string, string];
  return words !== "" && (ownWords.includes(words) || (words.endsWith(ownWords) && ownWords.length > 10));
}

/** Whether a literal value is a secret, under a name of this secrecy. */
export function isSecretValue(name: string, secrecy: Secrecy, value: string): boolean {
  if (secrecy === "possible") return looksLikeKey(value) && !isInert(value);
  if (isInert(value)) return false;
  // `--secret=prod-db` names one that a cloud keeps.
  if (secrecy === "sure" && name !== "--secret") return looksGenerated(value) || !describes(name, value);
  if (value.includes("://")) return false;
  return (
    looksGenerated(value) || (mixesLettersAndDigits(value) && /^[A-Za-z\d!@#]+$/.test(value) && !/key$/i.test(name))
  );
}

// A value with no quotes round it, which may as well be a variable, a type or the rest of a sentence.
import type { Span } from "../../base/json-text.ts";
import { looksGenerated } from "../generated.ts";
import { isConstantCase, type Secrecy } from "../names.ts";
import { isIdentifier, isInert, isSecretValue, isUnlikeAName, looksLikeKey } from "../values.ts";
import { leadOf, matchAt, type Scan, skip } from "./form.ts";

export interface Name extends Span {
  text: string;
  secrecy: Secrecy;
}

/** A line number or grep's file name, a diff's sign, the indentation, and a list's dash or a comment's mark. */
const STARTS_LINE =
  /^\ufeff?(?: {0,8}\d{1,6}[\t→:|]|[^\s:]{1,120}:(?:\d{1,6}:)?)?[+-]?([ \t]*)(?:[-#] ?|export )?["']?$/;
const REST_OF_LINE = /(?:[^\r\n\\]|\\\r?\n|\\){1,16384}/y;
const TYPE =
  /^(string|str|bytes|text|any|unknown|bool|boolean|number|int|object|\w*(Str|String|Bytes|Type|Field))\??$/i;
const CAPITALISED = /^([A-Z][a-z]+)+\??$/;
const EXPRESSION =
  /^[&*!@$]?[A-Za-z_][\w?!]*(?:[.([<]|::|->| [-+|&?=*]| (?:or|if|as) )|^(?:await|new|not|typeof) |^[[({<&*!]|[,;{(]$|\)(?::| ->)/;

/** Characters that end a value in code, and that a password may hold all the same. */
const PIECE = /[^\s"'`,;&|<>(){}[\]\\]{1,16384}/y;
const JOINTS = /[,;&|<>(){}[\]\\]{1,4}/y;
const NEXT_PARAMETER = /[;&,][A-Za-z][\w .-]{0,30}=(?![=\s]|$)/y;
const QUERY_VALUE = /[^\s"'`&#<>()\\]{1,16384}/y;
const MOST_PIECES = 24;

const HEAD = new RegExp(PIECE.source.replace("16384", "256"), "y");
const headAt = (text: string, start: number): string => text.slice(start, skip(HEAD, text, start));

/** Goes on past punctuation, as far as what follows it is no ordinary word. */
function endOfWord(text: string, start: number): number {
  let end = skip(PIECE, text, start);
  for (let at = end, pieces = 0; pieces < MOST_PIECES; pieces++) {
    const [parameter = ""] = matchAt(NEXT_PARAMETER, text, at) ?? [];
    const from = skip(JOINTS, text, at);
    if (from === at || (parameter !== "" && !looksGenerated(parameter))) break;
    at = skip(PIECE, text, from);
    if (looksGenerated(text.slice(from, at))) end = at;
  }
  return end;
}

const isVariable = (value: string): boolean => isIdentifier(value) || /^[A-Za-z_]\w*(\??\.[A-Za-z_]\w*)+$/.test(value);

/** `NAME=value`, as a shell or a .env file has it: whatever the value is, it is not code. */
function isSetting({ text, secrecy }: Name, operator: string, { mayBeJudged }: Scan): boolean {
  const isKeyOfAnyKind = secrecy !== "sure" && /KEYS?$|TOKENS$/.test(text);
  return operator === "=" && isConstantCase(text) && secrecy !== "possible" && !(isKeyOfAnyKind && mayBeJudged);
}

/** In YAML, INI and .env files, a value runs to the end of its line. */
function wholeLine(scan: Scan, name: Name, operator: string, start: number): Span | undefined {
  const [, indent] = STARTS_LINE.exec(leadOf(scan.text, name.start)) ?? [];
  if (indent === undefined) return undefined;
  const [line = ""] = matchAt(REST_OF_LINE, scan.text, start) ?? [];
  const value = line.slice(0, line.search(/[ \t](?:#|\/\/)|["'](?:[,)}\]]|\r?$)|$/)).trimEnd();
  const span = { start, end: start + value.length };
  const words = value.split(/(?<!\\)\s+/);
  if (operator === "=") {
    // It may be a command's first word, with the command after it.
    const runsOn = words.length > 1 && (scan.mayBeJudged || /\s[-.$/&|]/.test(value));
    const isOneValue = !runsOn && !/^\$[({]|^`|[;&][A-Za-z ]{2,20}=[^=]|[,;]$/.test(value) && !isInert(words[0] ?? "");
    if (!isOneValue) return undefined;
    if (isSetting(name, operator, scan) && !/^\d{1,5}$/.test(value)) return span;
  }
  if (!isSecretValue(name.text, name.secrecy, value)) return undefined;
  if (words.length === 1 && isUnlikeAName(value) && !/[,;({]$/.test(value) && !isCall(value)) return span;
  if (EXPRESSION.test(value) || TYPE.test(value) || /["'`]/.test(value)) return undefined;
  if (words.length > 1) return looksLikeKey(words.at(-1) ?? "") || /^[a-z\d ]+$/.test(value) ? span : undefined;
  // A class could be the type of a key or a token, but a password's is nearly always a string.
  if (CAPITALISED.test(value)) return operator.includes(":") && /pass/i.test(name.text) ? span : undefined;
  if (operator.includes(":"))
    return isConstantCase(name.text) || !/[A-Z]/.test(value) || !isVariable(value) ? span : undefined;
  // Code is indented, and a setting seldom is.
  return (indent === "" && !isVariable(value)) || /\d/.test(value) ? span : undefined;
}

const isCall = (value: string): boolean =>
  /^[A-Za-z_][\w.:]*[([].*[)\]]$/.test(value)
    ? !looksGenerated(value.replace(/[([].*/, ""))
    : isVariable(value) && !looksLikeKey(value);

function withinLine(scan: Scan, name: Name, operator: string, start: number): Span | undefined {
  const { text } = scan;
  const before = text.charAt(name.start - 1);
  const isQuery = operator === "=" && /[?&]/.test(before);
  const head = headAt(text, start);
  const next = text.charAt(start + head.length);
  if (head === "" || (/^[=:>-]/.test(head) && !looksLikeKey(head))) return undefined;
  const isPlain = isSetting(name, operator, scan) && !/^\d{1,5}$/.test(head);
  const isCode = !isPlain && (next === "(" || next === "[" || (isVariable(head) && !looksLikeKey(head)));
  if (isCode || isInert(head) || head.endsWith("$")) return undefined;

  // `connect(password=secret)` is code; `password=swordfish` is a setting.
  const takesWords = operator === "=" && (isQuery || !/[,)]/.test(next) || name.text.includes("."));
  const isFirstOfSeveral = name.secrecy === "sure" && operator === "=" && /[,)]/.test(next);
  const isPin = name.secrecy === "sure" && !scan.mayBeJudged && /^\d{6,}$/.test(head);
  const isSecret =
    isPlain || (isSecretValue(name.text, name.secrecy, head) && (takesWords || isUnlikeAName(head) || isPin));
  if (!isSecret && !isFirstOfSeveral) return undefined;
  const end = isQuery ? skip(QUERY_VALUE, text, start) : endOfWord(text, start);
  return isSecret || looksLikeKey(text.slice(start + head.length + 1, end)) ? { start, end } : undefined;
}

/** `operator` is as written, with its spaces. */
export function readBareValue(scan: Scan, name: Name, operator: string, start: number): Span | undefined {
  // To a shell, `NAME= word` sets nothing and runs the word.
  if (scan.mayBeJudged && /^=\s/.test(operator) && !looksLikeKey(headAt(scan.text, start))) return undefined;
  return wholeLine(scan, name, operator, start) ?? withinLine(scan, name, operator, start);
}

/** The rest of a word, or a redirection. */
const NOT_BEFORE_OPTION = /[^\s"'`[(]$|[<>] *$/;
const WORD_TAKERS = /\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|set(?: -\w+)?) $/;

/** A value that only a space parts from its name: after an option, `ENV` or `set`, or in a sentence. */
export function readNextWord(scan: Scan, name: Name, start: number): Span | undefined {
  const { text } = scan;
  const head = headAt(text, start);
  if (head.length < 3 || /^[-=]/.test(head) || text[start + head.length] === "(" || isInert(head)) return undefined;
  const isOption = name.text.startsWith("-");
  if (isOption && NOT_BEFORE_OPTION.test(text.slice(Math.max(0, name.start - 4), name.start))) return undefined;
  const takesAnyWord = isOption
    ? name.secrecy === "sure" &&
      /^(?!--no-|--ask-|--prompt-).*pass/i.test(name.text) &&
      !/^(to|is|and|or|option|flag|arg|argument)$/.test(head)
    : name.secrecy === "sure" && (/^(requirepass|masterauth)$/.test(name.text) || isGivenByCommand(text, name));
  const isGenerated = isOption
    ? isSecretValue(name.text, name.secrecy, head) && /\d/.test(head) && !/^[a-z]+[-_./]/.test(head)
    : false;
  const isKey =
    (isOption || name.secrecy !== "possible") &&
    !isVariable(head) &&
    (isOption ? isUnlikeAName(head) : looksLikeKey(head));
  const isAfterScheme = /^bearer$/i.test(name.text) && head.length >= 8 && /\d/.test(head);
  if (name.secrecy === "possible" && !looksLikeKey(head)) return undefined;
  return takesAnyWord || isGenerated || isKey || isAfterScheme ? { start, end: endOfWord(text, start) } : undefined;
}

function isGivenByCommand(text: string, name: Name): boolean {
  const lead = leadOf(text, name.start);
  return isConstantCase(name.text) ? WORD_TAKERS.test(lead) : /\blogin \S+ $/.test(lead) && lead.includes("machine ");
}

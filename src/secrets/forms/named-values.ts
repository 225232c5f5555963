// A value that is given to a secret-looking name, in any of the ways that files, languages and commands do that.
import type { Span } from "../../base/json-text.ts";
import { looksGenerated } from "../generated.ts";
import { isConstantCase, LONGEST_NAME, NAME_WORDS, secrecyOf } from "../names.ts";
import { isInert, isSecretValue, isUnlikeAName, looksLikeKey } from "../values.ts";
import { type Name, readBareValue, readNextWord } from "./bare-values.ts";
import {
  groupOf,
  leadOf,
  matchAt,
  report,
  type Scan,
  type SecretForm,
  skip,
  spansOf,
  spansWithin,
  textOf,
} from "./form.ts";
import { closesString, linesBeneath, readLiteral } from "./literals.ts";

const NAME_CHARACTER = /[\w.-]/;
const REST_OF_NAME = /[\w.-]*/y;

/** What may close a name, and its type: `env["KEY"]`, `key: &str`, `key string`, `key[]`. */
const AFTER_NAME =
  /["'`]?[\])]?(?:\[\d{0,5}\]|\??: ?[&\w][\w&'[\]<>|.? ]{0,40}?(?= = )| string(?= = )| \{ get;[\w; ]{0,20}\})?/.source;
const ASSIGNMENT = new RegExp(`${AFTER_NAME}([ \\t]{0,40}(?:=>|[:?+]?=(?!=)|:(?!:)|<-(?= ))[ \\t]{0,40})`, "y");
/** After these, only a quoted value counts: a comparison, a default, or the argument of a call. */
const BEFORE_LITERAL = /["']?[\])]? ?(?:[!=]==?|\|\|=?|\?\?=?|or) ?|["'], {0,20}(?:default=)?|\(/y;
/** From the name to the value, where each is a member of its own. */
const PAIRED =
  /["']?,?(?:\s{1,80}(?:#[^\n]{0,200}|"type": "\w{1,20}",)){0,3}\s{1,80}(?:\d{1,6}[\t→]\s{0,80})?["']?(?:parameter)?value["']? ?([:=] ?)|["'],["']value["'](:)|" \{[^{}]{0,300}?\bdefault {1,20}(= )/iy;
const NAME_MEMBER = /(?:name|key|variable)["']? ?[:=]? ?["']?(?:\/[\w./-]*)?$/i;
const VALUE_BEFORE = /\bvalue["']? ?[:=] ?["']?([^\s"']{1,200})["']?,?\s{0,80}["']?(?:name|key)["']? ?[:=] ?["']?$/dgi;
const ELEMENT_TEXT =
  /(?:(?: [^<>]{0,200})?>|["']>|<\/\w{1,20}>\s{0,80}<(?:value|string)>)\s{0,80}(?:<!\[CDATA\[(.{1,4096}?)\]\]>|([^<>\n]{1,4096}))\s{0,80}<\//dy;
const ENCODED_VALUE = /%3D((?:[\w.~+-]|%(?!26|3B)[\dA-F]{2}){1,4096})/diy;
const SPACE = /[ \t]{1,40}(?:is:? |\\\r?\n[ \t]{0,40})?/y;

/** What may come before a string: a line break, a bracket, a YAML tag or anchor, or a wrapper such as `Secret::new(`. */
const BEFORE_STRING =
  /(?:[!&]!?\w{1,20} |(?:\[\]byte|Some|String::from|Buffer\.from|Secret\w{0,6}(?:::new)?)?\()?(?:\r?\n[ \t]{0,80})?/y;
const SCHEME = /["']?(?:bearer|basic|token|digest|bot|apikey|negotiate) {1,3}([\w.~+/=:-]{4,})?/diy;
const COOKIES = /["']?(?:[\w.-]{1,60}=[^\s;'"]{0,4096}(?:; ?)?){1,50}/y;
const BLOCK_START = /[|>][+\d-]{0,2}[ \t]{0,40}\r?\n/y;
const HERE_DOCUMENT = /<<[-~]?['"]?([A-Z]{2,20})['"]?\r?\n((?:[^\n<]{0,400}\n){1,100}?)[ \t]{0,40}\1\b/dy;
const BRACKETS = /\[[^[\]]{1,4096}|\{[^{}]{1,4096}/y;
/** A user's name and a password: `auth=("app", "…")`. */
const SECOND_OF_PAIR = /=?\(["'][\w.@-]{1,80}["'], ?["']([^"'\n]{1,200})["']\)/dy;
const ITEM = /(?:^|[\s"',[])([\w+/=.~-]{16,})(?=$|["']?(?:[\s,]|$))/dg;

function reportIfSecret(scan: Scan, name: Name, span: Span | undefined): void {
  if (span && isSecretValue(name.text, name.secrecy, textOf(scan.text, span))) report(scan, [span], name.secrecy, true);
}

/** Whether a string stands there, secret or not. */
function readQuoted(scan: Scan, name: Name, start: number, isSecret: (value: string) => boolean): boolean {
  const { text } = scan;
  const { parts: [first, ...rest] = [], end = start } = readLiteral(text, start) ?? {};
  if (!first) return false;
  const value = textOf(text, first);
  if (!isSecret(value)) return true;
  if (!/^[\w+/=.-]+$/.test(value) && closesString(text, start)) return true;
  report(scan, [first, ...rest.filter((part) => looksGenerated(textOf(text, part)))], name.secrecy, true);
  scan.searchedTo = Math.max(scan.searchedTo, end);
  return true;
}

/** In a list or a section under such a name, whatever looks like a key is one. */
function searchItems(scan: Scan, spans: readonly Span[]): void {
  const items = spans.flatMap((span) => spansWithin(ITEM, scan.text, span));
  for (const item of items)
    if (looksLikeKey(textOf(scan.text, item))) scan.found.push({ ...item, secrecy: "possible" });
  scan.searchedTo = spans.at(-1)?.end ?? scan.searchedTo;
}

/** A value that takes up lines of its own, or is a collection. Returns whether there is one. */
function readBlock(scan: Scan, name: Name, start: number): boolean {
  const { text } = scan;
  const opening = text.charAt(start);
  if (!/[|><[{\r\n]/.test(opening) || name.secrecy === "possible" || start < scan.searchedTo) return false;
  const beneath = (): Span[] => linesBeneath(text, start, leadOf(text, name.start).length);
  const document = groupOf(matchAt(HERE_DOCUMENT, text, start), 2);
  if (document || matchAt(BLOCK_START, text, start)) {
    const lines = document ? spansWithin(/\S.*/dg, text, document) : beneath();
    // A key's own form finds it, and leaves the lines that say what it is.
    const isKey = lines.some((line) => text.startsWith("-----", line.start));
    if (!isKey) for (const line of lines) reportIfSecret(scan, name, line);
    scan.searchedTo = lines.at(-1)?.end ?? start;
  } else if (opening === "\n" || opening === "\r") searchItems(scan, beneath());
  else if (opening === "[" || opening === "{") searchItems(scan, [{ start, end: skip(BRACKETS, text, start) }]);
  else return false;
  return opening !== "{";
}

/** `Authorization: Basic …` and `Cookie: a=…; b=…`. Returns whether it is one of those. */
function readHeader(scan: Scan, name: Name, start: number): boolean {
  const { text } = scan;
  const isCookie = /cookie$/i.test(name.text);
  const match = matchAt(isCookie ? COOKIES : SCHEME, text, start);
  if (!match) return false;
  const spans = isCookie ? spansOf(/=([\w.~+/=%-]{6,})/dg, match[0], start) : [groupOf(match, 1) ?? []].flat();
  // `syncToken: Token indicating…` is a sentence.
  const isWord = /authorization$/i.test(name.text) ? /^[a-z]{1,7}$/i : /^[a-z]{1,12}$/;
  const secrets = spans.filter((span) => !isInert(textOf(text, span)) && !isWord.test(textOf(text, span)));
  report(scan, secrets, isCookie ? "possible" : "sure");
  return true;
}

function readAssigned(scan: Scan, name: Name, operator: string, start: number): void {
  const { text } = scan;
  if (name.secrecy !== "possible" && readHeader(scan, name, start)) return;
  const isSetting = operator === "=" && isConstantCase(name.text) && /TOKEN$|PASS/.test(name.text);
  const isSecret = (value: string): boolean =>
    isSetting ? !isInert(value) : isSecretValue(name.text, name.secrecy, value);
  // To a shell, these run a command.
  if (operator === "=" && (text[start] === "`" || text.startsWith("$(", start))) return;
  const stringStart = skip(BEFORE_STRING, text, start);
  const isNextMember = /\n/.test(text.slice(start, stringStart)) && operator.trim() === ":";
  if (!isNextMember && readQuoted(scan, name, stringStart, isSecret)) return;
  if (readBlock(scan, name, start)) return;
  // A string that is still streaming in has no end yet, and `${NAME:-value}` has a dash.
  const hasOpener = (text[start] === '"' && !closesString(text, start)) || (operator === ":" && text[start] === "-");
  const span = readBareValue(
    scan,
    name,
    hasOpener ? "=" : operator,
    hasOpener ? start + 1 : skip(/(?:[!&]!?\w{1,20} )?/y, text, start),
  );
  if (span) report(scan, [span], name.secrecy, operator.includes(": "));
}

/** Returns whether the name is one member of a pair, whose other member is the value. */
function readPair(scan: Scan, name: Name): boolean {
  const { text } = scan;
  const before = text.slice(Math.max(0, name.start - 60), name.start);
  if (!NAME_MEMBER.test(before)) return false;
  const [whole, ...operators] = matchAt(PAIRED, text, name.end) ?? [];
  if (whole !== undefined) {
    const start = name.end + whole.length;
    const isSecret = (value: string): boolean => isSecretValue(name.text, name.secrecy, value);
    if (readQuoted(scan, name, start, isSecret) || readBlock(scan, name, start)) return true;
    const [value = ""] = matchAt(/[^\r\n]{1,4096}/y, text, start) ?? [];
    if (operators.includes(": ")) reportIfSecret(scan, name, { start, end: start + value.trimEnd().length });
    return true;
  }
  const from = Math.max(0, name.start - 300);
  reportIfSecret(scan, name, spansOf(VALUE_BEFORE, text.slice(from, name.start), from)[0]);
  return false;
}

/** In XML, in an encoded query, or after a user's name. */
function readEnclosed(scan: Scan, name: Name): void {
  const { text } = scan;
  const groupAfter = (pattern: RegExp): Span | undefined => groupOf(matchAt(pattern, text, name.end), 1, 2);
  if (/[<>"':]/.test(text.charAt(name.start - 1))) reportIfSecret(scan, name, groupAfter(ELEMENT_TEXT));
  if (text[name.end] === "%") reportIfSecret(scan, name, groupAfter(ENCODED_VALUE));
  if (/(auth|credentials?)$/i.test(name.text)) reportIfSecret(scan, name, groupAfter(SECOND_OF_PAIR));
}

/** An argument, a default, or simply the next word. Most such things are no secret, so it must look like one. */
function readFollowing(scan: Scan, name: Name): void {
  const { text } = scan;
  const argument = skip(BEFORE_LITERAL, text, name.end);
  const word = skip(SPACE, text, name.end);
  const isSecret = (value: string): boolean =>
    isSecretValue(name.text, name.secrecy, value) &&
    ((isUnlikeAName(value) && !/^[A-Z_]+$/.test(value)) || takesWords(text, name));
  if (argument > name.end && readQuoted(scan, name, argument, isSecret)) return;
  if (word === name.end || readQuoted(scan, name, word, isSecret)) return;
  const span = readNextWord(scan, name, word);
  if (span) report(scan, [span], name.secrecy);
}

function readValue(scan: Scan, name: Name): void {
  const { text } = scan;
  const [assignment, operator = ""] = matchAt(ASSIGNMENT, text, name.end) ?? [];
  const isWeak = name.secrecy === "possible" && !name.text.startsWith("-") && text[name.end] !== "%";
  if (!isWeak) readEnclosed(scan, name);
  if (assignment !== undefined) readAssigned(scan, name, operator, name.end + assignment.length);
  else if (!isWeak && !readPair(scan, name)) readFollowing(scan, name);
}

/** `API_KEY`, of `process.env.API_KEY`. */
const lastPartOf = ({ text }: Name): string => text.slice(text.lastIndexOf(".") + 1);

/** An option, SQL, a constant or a setter. In a list of strings, what follows a name is only the next name. */
function takesWords(text: string, name: Name): boolean {
  const lead = leadOf(text, name.start);
  const isConstant = isConstantCase(lastPartOf(name));
  const isPassword = /^-.*pass|password$/i.test(name.text) || (name.secrecy === "sure" && isConstant);
  if (!isPassword || name.text.startsWith("-")) return isPassword;
  if (/["']/.test(text.charAt(name.end))) return (isConstant ? /\( ?["']$/ : /\.(put|setProperty)\(["']$/).test(lead);
  if (text[name.end] === "(") return /^(set|with)_?password$/i.test(lastPartOf(name));
  return isConstant || /\b(with|user|role) |^\s*$/i.test(lead);
}

export const namedValues: SecretForm = {
  words: NAME_WORDS,
  read(scan, at) {
    const { text } = scan;
    const end = skip(REST_OF_NAME, text, at);
    let start = at;
    while (at - start <= LONGEST_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    scan.position = end;
    const name = text.slice(start, end);
    const secrecy = secrecyOf(name);
    if (!secrecy) return;
    // `data/token=1/` is a path.
    const isInPath = text[start - 1] === "/" && text[end] === "=";
    readValue(scan, { text: name, start, end, secrecy: isInPath ? "possible" : secrecy });
  },
};

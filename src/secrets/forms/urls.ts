// Credentials in URLs and connection strings. A query's parameters are named values, and are found as those are.
import { isInert, looksLikeKey } from "../values.ts";
import { groupOf, leadOf, matchAt, report, type Scan, type SecretForm, skip, spansWithin, textOf } from "./form.ts";

/** A password may hold an `@`, so the last one ends it. */
const WEB_USER = /([^\s:/?#@'"`\\]{0,200})(?::([^\s/?#'"`\\]{1,400}))?@/y;
/** A database's driver is often given a password that holds what a URL's should not. */
const OTHER_USER = /([^\s:/?#'"`]{0,200}):(?!\d{1,5}[/?,;])([^\s'"`]{1,400})@(?=[\w[$({/])/y;
const REST = /[^\s'"`?#<>]{1,400}/y;

function readUser(scan: Scan, start: number, isWeb: boolean): void {
  const match = (isWeb ? undefined : matchAt(OTHER_USER, scan.text, start)) ?? matchAt(WEB_USER, scan.text, start);
  const [, user = "", password = ""] = match ?? [];
  const userEnd = start + user.length;
  if (looksLikeKey(user)) report(scan, [{ start, end: userEnd }], "sure");
  if (!isInert(password) && !/^(pass(word|wd)?|pwd?)$/i.test(password))
    report(scan, [{ start: userEnd + 1, end: userEnd + 1 + password.length }], "sure");
}

/** Whoever knows a webhook's address can post to it. */
function readWebhook(scan: Scan, start: number, lead: string): void {
  const { text } = scan;
  const [rest = ""] = matchAt(REST, text, start) ?? [];
  if (!/hook|\/bot\d/i.test(lead + rest)) return;
  const segments = spansWithin(/\/([\w:-]{16,})/dg, text, { start, end: start + rest.length });
  report(
    scan,
    segments.filter((segment) => looksLikeKey(textOf(text, segment))),
    "likely",
  );
}

export const urls: SecretForm = {
  words: "://",
  read(scan, at) {
    const lead = scan.text.slice(Math.max(0, at - 30), at);
    const isWeb = /(http|ws|ftp)s?$|file$/i.test(lead);
    readUser(scan, at + 3, isWeb);
    if (isWeb) readWebhook(scan, at + 3, lead);
  },
};

const BEFORE_GO_ADDRESS = /(?:^|[\s"'`=])[\w.-]{1,60}:([^\s"'`]{1,120})$/;
const AFTER_PORT = /:(?:5432|\*):[\w*.-]{1,64}:[\w*.@-]{1,64}:(\S{1,400})/y;
const AFTER_DRIVER = /thin:\w{1,60}\/([^\s@"']{1,200})@/y;

/** Go's MySQL address, a line of `.pgpass`, and Oracle's JDBC address. */
export const addresses: SecretForm = {
  words: "@tcp( :5432: :*: thin:",
  read(scan, at) {
    const { text } = scan;
    const isBefore = text[at] === "@";
    const match = isBefore
      ? BEFORE_GO_ADDRESS.exec(leadOf(text, at))
      : (matchAt(AFTER_PORT, text, at) ?? matchAt(AFTER_DRIVER, text, at));
    const [whole = "", password = ""] = match ?? [];
    const start = isBefore ? at - password.length : at + whole.lastIndexOf(password);
    if (!isInert(password)) report(scan, [{ start, end: start + password.length }], "sure");
  },
};

/** A function's key, or a grant of access. */
export const codes: SecretForm = {
  words: "?code= &code=",
  read(scan, at) {
    const start = at + "?code=".length;
    const span = { start, end: skip(/[\w+/=.~%-]{1,400}/y, scan.text, start) };
    if (looksLikeKey(textOf(scan.text, span))) report(scan, [span], "possible");
  },
};

const EARLIER_SETTING = /\b(?:server|host|data source|driver|dsn|database|uid|user id)=[^;]*;.*$/i;
const PASSWORD_SETTING = /;(?:password|pwd)=(?:\{([^{}\n]{1,200})\}|([^;"'`\n{][^;"'`\n]{0,200})(?=[;"'`]))/diy;

/** `Server=db;Password=…;`, where a value may hold spaces, and any character at all between braces. */
export const connectionStrings: SecretForm = {
  words: ";pass ;pwd",
  read(scan, at) {
    const { text } = scan;
    const span = groupOf(matchAt(PASSWORD_SETTING, text, at), 1, 2);
    if (span && !isInert(textOf(text, span)) && EARLIER_SETTING.test(leadOf(text, at + 1)))
      scan.found.push({ ...span, secrecy: "sure" });
  },
};

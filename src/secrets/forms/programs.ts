// Passwords that a program takes by a short option or by position. A long option is a named value.
import { isInert, isUnlikeAName } from "../values.ts";
import { leadOf, matchAt, report, type Scan, type SecretForm, skip, spansOf, textOf } from "./form.ts";
import { readLiteral } from "./literals.ts";

/** How a command starts, and what comes right before its password. */
const PASSWORD_OPTIONS: [program: RegExp, option: RegExp][] = [
  [/^(?:mysql|mariadb)[\w-]*\s|^7z[ar]?\s/, /\s-p(?=\S)/],
  [/^sshpass\s/, /^sshpass\s+-p\s*/],
  [/^login\s|^mongo\w*\s/, /\s-p[\s=]*/],
  [/^redis-cli\s/, /\s-a\s+/],
  [/^(?:sqlcmd|mosquitto_[ps]ub|zip)\s/, /\s-P\s*/],
  [/^ldap\w+\s/, /\s-w\s*/],
  [/^ssh-keygen\s/, /\s-N\s*/],
  [/^openssl\s/, /\s(?:-k\s+|pass:)/],
  [/^htpasswd\s/, /\s-\w*b\w*\s(?:\S+\s)?\S+\s(?=\S+\s*$)/],
  [/^curl\s/, /\s(?:-[A-Za-z]{0,5}[uU]\s*|--(?:proxy-)?user[\s=]+)["']?[^\s:'"]{0,100}:/],
  [/^sqlplus\s/, /\s\w{1,60}\/(?=[^\s@]+(?:@|\s|$))/],
  [/^rabbitmqctl\s/, /\s(?:add_user|change_password)\s+\S+\s+/],
  [/^ConvertTo-SecureString\s/, /^\S+\s+(?:-String\s+)?(?=["'])/],
  [/^smbclient\s/, /\s(?:-U\s*|--user[\s=]+)["']?[^\s%'"]{1,100}%/],
];

const COMMAND = /(?:[^\n;&|'"\\]|'[^'\n]{0,200}'|"[^"\n]{0,200}"|\\\r?[\s\S]|['"]){1,300}/y;
const WORD = /(?:[^\s'"`;&|<>()\\]|\\\S)+/y;
const REST_OF_STRING = /[^'"\n]+(?=['"])/y;

function readPassword(scan: Scan, start: number, isInString: boolean): void {
  const { text } = scan;
  const literal = isInString ? undefined : readLiteral(text, start)?.parts[0];
  const span = literal ?? { start, end: skip(isInString ? REST_OF_STRING : WORD, text, start) };
  const value = textOf(text, span);
  // The pass is not moved on, since the options before this one have yet to be read.
  if (!isInert(value) && !value.startsWith("-"))
    scan.found.push({ ...span, secrecy: "sure", isLiteral: isInString || literal !== undefined });
}

export const passwordOptions: SecretForm = {
  words:
    "mysql mariadb 7z␣ 7za 7zr sshpass login mongo redis-cli sqlcmd mosquitto_ zip ldap ssh-keygen openssl htpasswd curl smbclient sqlplus rabbitmqctl convertto-",
  read(scan, at) {
    const start = scan.text.slice(at, at + 24);
    const option = PASSWORD_OPTIONS.find(([program]) => program.test(start))?.[1];
    if (!option) return;
    const [command = ""] = matchAt(COMMAND, scan.text, at) ?? [];
    const match = option.exec(command.slice(0, 1000));
    if (match) readPassword(scan, at + match.index + match[0].length, /["']/.test(match[0]));
  },
};

/** Commands that store or use a secret under a name of any kind. */
const STORED = /--from-literal[= ]["']?[\w.-]{1,80}=|--body[= ]["']?|vault login /y;
const STORING = /\bsecret (?:generic|set) |vault login $/;

export const storedSecrets: SecretForm = {
  words: "--from-literal --body vault",
  read(scan, at) {
    const { text } = scan;
    const start = skip(STORED, text, at);
    const span = { start, end: skip(WORD, text, start) };
    if (
      start > at &&
      STORING.test(leadOf(text, start)) &&
      isUnlikeAName(textOf(text, span)) &&
      !isInert(textOf(text, span))
    )
      scan.found.push({ ...span, secrecy: "likely" });
  },
};

const ECHOED = /\b(?:echo|printf)(?: -n| ['"]?%s['"]?)? ['"]?(?:\w{1,32}:)?([^\s'"|]{1,100})['"]? ?\|[^|;&]*$/dg;

/** `echo … | docker login --password-stdin` */
export const pipedPasswords: SecretForm = {
  words: "password-stdin with-token chpasswd",
  read(scan, at) {
    const lead = leadOf(scan.text, at);
    const spans = spansOf(ECHOED, lead, at - lead.length).filter((span) => !isInert(textOf(scan.text, span)));
    report(scan, spans, "sure");
  },
};

const IDENTIFIED = /identified (?:with \w{1,40} )?by (?:password )?/iy;

/** SQL's other way, `PASSWORD '…'`, is a named value. */
export const sqlPasswords: SecretForm = {
  words: "identified",
  read(scan, at) {
    const start = skip(IDENTIFIED, scan.text, at);
    const isSql = scan.text.startsWith("IDENTIFIED", at) || scan.text[start] === "'";
    if (start > at && isSql) readPassword(scan, start, false);
  },
};

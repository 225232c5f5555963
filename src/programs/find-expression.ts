// Reads find's arguments: start points, then an expression.

import { words } from "../base/text.ts";
import { givenComputed, givenUnclear, isOnlyGlob } from "./_helpers.ts";
import { couldBeSeveral } from "./_options.ts";
import { HOLE, type Word } from "./_words.ts";

/** An operator, a test or an action, with its values. For `-exec` and its kind, those are the command. */
export interface Term {
  name: string;
  values: Word[];
}

export interface FindArguments {
  starts: Word[];
  terms: Term[];
  followsLinks: boolean;
  /** Words in the expression that belong to nothing. */
  stray: Word[];
  /** Why this reading may be wrong, to follow "it". */
  doubt?: string;
}

export const RUNNING = words("-exec -execdir -ok -okdir");
export const WRITING = words("-fprint -fprint0 -fprintf -fls");

export const BARE =
  words(`-a -and -o -or -not -true -false -empty -executable -readable -writable -nouser -nogroup -prune
  -quit -print -print0 -ls -depth -d -daystart -follow -mount -xdev -noleaf -warn -nowarn -ignore_readdir_race
  -noignore_readdir_race -acl -sparse -xattr -help --help -version --version`);
export const VALUED =
  words(`-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type
  -xtype -size -perm -user -group -uid -gid -links -inum -fstype -context -flags -xattrname -maxdepth -mindepth -printf
  -amin -atime -cmin -ctime -mmin -mtime -Bmin -Btime -used -newer -anewer -cnewer -mnewer -Bnewer -samefile`);

const OPERATORS = words("( ) ! ,");
const ACTING = [...RUNNING, ...WRITING, "-delete", "-files0-from"];
const NEWER = [..."aBcm"].flatMap((own) => [..."aBcmt"].map((other) => `-newer${own}${other}`));
/** A computed word is unsafe even if it can only become a test: as `-name`, it takes the next word and shifts the rest. */
const KNOWN = [...ACTING, ...BARE, ...VALUED, ...NEWER, ...OPERATORS];

function valueCount(name: string, next: Word | undefined): number | undefined {
  // On BSD, -depth may be a test.
  if (name === "-depth" && /^[-+]?\d+$/.test(next?.text ?? "")) return 1;
  if (name === "-fprintf") return 2;
  if (name === "-delete" || BARE.includes(name) || OPERATORS.includes(name)) return 0;
  return KNOWN.includes(name) ? 1 : undefined;
}

/** Whether a computed word might turn into one of these, going by its two ends. */
function couldBe({ computed, splits, template }: Word, texts: readonly string[]): boolean {
  const pieces = template.split(HOLE);
  return (
    splits || (computed && texts.some((text) => text.startsWith(pieces[0] ?? "") && text.endsWith(pieces.at(-1) ?? "")))
  );
}

/** A command ends at `;`, or at a `+` that follows `{}`. */
function commandLength(rest: readonly Word[]): number {
  const end = rest.findIndex(({ text }, at) => text === ";" || (text === "+" && rest[at - 1]?.text === "{}"));
  return end === -1 ? rest.length : end;
}

function readStarts(rest: Word[], found: FindArguments): void {
  while (/^-([HLPEXdsx]+|O\d+|[Df-])$/.test(rest[0]?.text ?? "")) {
    const option = rest.shift()?.text ?? "";
    if (option.includes("L")) found.followsLinks = true;
    if (option === "-f") found.starts.push(...rest.splice(0, 1));
    if (option === "-D" && rest.shift()?.computed) found.doubt = "is given a computed value for -D";
  }
  const end = rest.findIndex(({ text }) => /^(-.|[(!]$)/.test(text));
  found.starts.push(...rest.splice(0, end === -1 ? rest.length : end));
}

export function readFind(operands: readonly Word[]): FindArguments {
  const found: FindArguments = { starts: [], terms: [], followsLinks: false, stray: [] };
  const rest = [...operands];
  readStarts(rest, found);
  const loose = found.starts.filter((word) => couldBe(word, KNOWN));
  for (let word = rest.shift(); word; word = rest.shift()) {
    const name = word.text;
    const isCommand = RUNNING.includes(name);
    const count = isCommand ? commandLength(rest) : valueCount(name, rest[0]);
    if (count === undefined) found.stray.push(word);
    const values = rest.splice(0, count ?? 0);
    found.terms.push({ name, values });
    if (isCommand) rest.shift();
    // A glob's second match stands where an action could. That matters only if it can match a word that find knows.
    const escapes = (value: Word): boolean =>
      isCommand
        ? couldBe(value, [";", "+", "{}"])
        : couldBeSeveral(value) && (!isOnlyGlob(value) || couldBe(value, KNOWN));
    loose.push(...values.filter(escapes));
    if (name === "-follow") found.followsLinks = true;
  }
  if (loose[0]) found.doubt = `${givenComputed(loose[0])} and could be an action`;
  if (found.stray[0]) found.doubt = givenUnclear(found.stray[0].text);
  return found;
}

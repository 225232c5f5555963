// Puts a command in its classes: by its record, by its redirects, and by what the line feeds it.

import { flatMap } from "../../base/flat-map.ts";
import type { Classes } from "../../model/classes.ts";
import { classesOf, programOf } from "../../programs/_classes.ts";
import type { Effects } from "../../programs/_effects.ts";
import { inlineClasses, readInline } from "../../programs/_inline.ts";
import { currentRecord } from "../../programs/_invocation.ts";
import { lossByWriting } from "../../programs/_losses.ts";
import { isPipe } from "../../programs/_options.ts";
import { surelyMatches } from "../../programs/_phrases.ts";
import type { Invocation, Situation } from "../../programs/_record.ts";
import { isLoopback } from "../../programs/_sending.ts";
import { joinWords, type Word } from "../../programs/_words.ts";
import type { CommandPart } from "../parts.ts";
import { nameOfFile, repositoryAt, SOCKET_FILE, situationOf } from "./flow.ts";
import type { Inner } from "./inner.ts";
import { mentionInScript } from "./mentions.ts";
import { SHELLS, SOURCING } from "./names.ts";
import { whatElseItDoes } from "./read-only.ts";
import { spell } from "./spellings.ts";
import type { Redirect } from "./tree.ts";
import type { Scope, Walk } from "./walk.ts";

const RUNS_DOWNLOAD = "runs what the line downloads or decodes";

/** One way in which a command's words can be filled in. */
export interface Filled {
  words: Word[];
  invocation: Invocation;
  effects: Effects;
  /** With the directory that it works in. */
  scope: Scope;
}

/** The code that a command runs. */
interface Code {
  texts: Word[];
  file?: Word;
  isInput: boolean;
}

function interpreted(invocation: Invocation): Code | undefined {
  const { interprets } = currentRecord(invocation);
  if (!interprets) return undefined;
  const { inline, others = "" } = interprets;
  const texts = inline === true ? invocation.operands : invocation.given(inline).flatMap(({ values }) => values);
  if (texts.length > 0 || invocation.given(`${others} --version`).length > 0) return { texts, isInput: false };
  const [file] = invocation.operands;
  return { texts, file, isInput: !file || /^(-|\/dev\/stdin)$/.test(file.text) };
}

function shellCode({ names: [name = ""], operands }: Invocation, inners: readonly Inner[]): Code {
  const texts = flatMap(inners, (inner) => (inner.type === "script" && !inner.deferred ? inner.words : []));
  const file = texts.length === 0 && (SHELLS.has(name) || SOURCING.has(name)) ? operands[0] : undefined;
  return { texts, file, isInput: inners.some(({ type }) => type === "stdin") };
}

function runsDownload({ flow }: Walk, { texts, file, isInput }: Code, [program]: Word[], { feed }: Scope): boolean {
  const startsCommand = (word?: Word): boolean => /(^|[;&|\n])[ \t]*\0/.test(word?.template ?? "");
  const isComputed = [...texts, program].some(startsCommand) || (file !== undefined && isPipe(file));
  const ran = isInput ? undefined : (file ?? (program?.text.includes("/") ? program : undefined));
  const mayBeUnpacked = ran !== undefined && !/^(\/(?!tmp\/)|~)/.test(ran.path);
  return (
    Boolean(feed?.isDownloaded && (isInput || isComputed)) ||
    Boolean(flow.isSubstituted && isComputed) ||
    Boolean(flow.isUnpacked && mayBeUnpacked) ||
    [file, program].some((word) => word && flow.saved.has(nameOfFile(word)))
  );
}

/** Whatever reads a download hands it on, in what it prints and in the files that it writes. */
function followDownloads({ flow }: Walk, { invocation, effects: { files }, scope: { feed } }: Filled): void {
  const carries =
    feed?.isDownloaded ||
    files.some(({ word, access }) => (access === "read" || access === "move") && flow.saved.has(nameOfFile(word))) ||
    surelyMatches(programOf(invocation).downloads, invocation);
  if (!carries) return;
  flow.downloads++;
  flow.isUnpacked ||= surelyMatches(programOf(invocation).unpacks, invocation);
  for (const { word, access } of files) if (access === "write") flow.saved.add(nameOfFile(word));
}

function followBranch(walk: Walk, part: CommandPart, { invocation, scope }: Filled, situation: Situation): void {
  const { spellings, switchesTo } = currentRecord(invocation);
  for (const words of spellings?.(invocation, situation) ?? []) part.others.push(spell([], words));
  const to = switchesTo?.(invocation);
  if (!to) return;
  const branch = to === "unknown" || to.computed || /^[-@]/.test(to.text) ? undefined : to.text;
  walk.flow.switches.push({ repository: repositoryAt(walk, scope.directory), branch });
}

function printedText({ words: [program, ...rest], effects, scope: { feed } }: Filled): string | undefined {
  if (/^(echo|printf)$/.test(program?.text ?? "")) return joinWords(rest).replaceAll("\\n", "\n");
  return program?.text === "cat" && effects.files.length === 0 ? feed?.text : undefined;
}

function classify(walk: Walk, part: CommandPart, filled: Filled, inners: readonly Inner[]): Classes {
  const { words, invocation, effects, scope } = filled;
  const situation = situationOf(walk, scope, part.main.words);
  const code = interpreted(invocation);
  const script = code && (code.isInput ? scope.feed?.text : joinWords(code.texts));
  const inline = script ? readInline(script) : undefined;
  const classes: Classes = {};
  if (inline) {
    const isFedDownload = scope.feed?.isDownloaded === true;
    Object.assign(classes, mentionInScript(walk, part, inline, scope), inlineClasses(inline, situation, isFedDownload));
  }
  if (runsDownload(walk, code ?? shellCode(invocation, inners), words, scope)) classes["@remote-code"] = RUNS_DOWNLOAD;
  Object.assign(classes, classesOf(invocation, effects, situation));
  followDownloads(walk, filled);
  followBranch(walk, part, filled, situation);
  const printed = printedText(filled);
  if (printed !== undefined) walk.flow.printed += `${printed}\n`;
  return classes;
}

/** The file that a shell or an interpreter is given to run. */
export const scriptFileOf = (invocation: Invocation, inners: readonly Inner[]): Word | undefined =>
  (interpreted(invocation) ?? shellCode(invocation, inners)).file;

export function addClasses(walk: Walk, part: CommandPart, filled: readonly Filled[], inners: readonly Inner[]): void {
  const found = filled.map((one) => classify(walk, part, one, inners));
  for (const classes of found) Object.assign(part.classes, classes);
  if (part.does === undefined) part.classes["@readonly"] = "only looks";
  const isQuery = found.every((classes) => classes["@queries"]) && !walk.unusual;
  if ("@queries" in part.classes && (!isQuery || whatElseItDoes(part.main, [], undefined, walk.secret)))
    delete part.classes["@queries"];
}

/** What redirects add to the classes of the commands that they stand on. */
export function redirectClasses(walk: Walk, redirects: readonly Redirect[], program: string, scope: Scope): Classes {
  const classes: Classes = {};
  for (const redirect of redirects) {
    if (!("target" in redirect)) continue;
    const path = situationOf(walk, scope, []).pathOf(redirect.target);
    const loss = redirect.type === "write" && lossByWriting(path);
    if (loss) classes["@destructive"] = loss;
    if (!SOCKET_FILE.test(path)) continue;
    const isRemote = !isLoopback(path.replace(SOCKET_FILE, ""));
    if (SHELLS.has(program) || (program === "exec" && isRemote)) classes["@remote-code"] = "gives a shell to a socket";
    // With nothing to print, it only tries whether the port is open.
    else if (redirect.type === "write" && program !== "" && isRemote)
      classes["@uploads"] = "sends its output to another machine";
  }
  return classes;
}

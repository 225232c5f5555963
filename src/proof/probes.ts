// Guesses at calls that look up a region's texts. The engine judges each, so a poor guess costs only an `unknown`.

import { words } from "../base/text.ts";
import { quoteWord } from "../calls/commands.ts";
import { describeCall } from "../model/call.ts";
import { CATEGORIES, effectOf } from "../model/categories.ts";
import type { CommandClass } from "../model/classes.ts";
import { isCommandClass } from "../model/classes.ts";
import { type Place, subjectOfPath } from "../model/place.ts";
import { spelledOut } from "../model/secret-files.ts";
import { RANK } from "../model/verdict.ts";
import { DIVIDER, EDGE, VALUE, WRITTEN } from "../pattern/alphabet.ts";
import type { Budget } from "../pattern/budget.ts";
import { IN_ODD_PLACE, pathsIn, unmarkPath } from "../pattern/paths.ts";
import { compile } from "../pattern/pattern.ts";
import { FRESH, textsBetween } from "../pattern/search.ts";
import type { TableChoice } from "../plan/check.ts";
import type { Context } from "../plan/context.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { isExplicit, type Policy, type Rule, rankOf } from "../policy/rules.ts";
import { rulesInForce } from "../policy/selection.ts";
import { TABLES } from "../policy/tables.ts";
import { examplesIn, examplesThatLook } from "../programs/_catalogue.ts";
import type { Region, Texts } from "./compare.ts";
import { ELSEWHERE } from "./versions.ts";

/** A call to try, written as `explain --as CATEGORY SUBJECT` would take it. */
export interface Probe {
  category: string;
  subject: string;
  /** Set only where the difference needs it. */
  kind?: string;
  title?: string;
  tool?: string;
  isRespelt?: true;
  isBookkeeping?: true;
  place?: Context;
  /** The call that this exact rule remembers. */
  exact?: Rule["exact"];
}

export interface Search {
  table: TableChoice;
  place: Place;
  /** The policy under which the probes should get through. */
  looser: Policy;
  budget: Budget;
}

const TEXTS_TRIED = 4;
const ALLOWS_TRIED = 12;
const USING_A_FILE = ["cat", "ls", "touch", "mkdir", "rm", "rm -r", "grep -r x", "mv x", "mv -t x"];

const bash = (subject: string): Probe => ({ category: "bash", subject });
const asLines = (text: string): string[] =>
  text === ""
    ? ["# nothing", "x &&"]
    : [
        text,
        text
          .split(" ")
          .map((word) => (/^\w+=\w*$/.test(word) ? word : quoteWord(word)))
          .join(" "),
      ];

/** Texts that a pattern matches, as a person would think of them. */
function examplesOf(pattern: string): string[] {
  const filled = (text: string): string => text.replace(/\*+|\?/g, "x");
  return [
    filled(pattern.replace(/ \*$/, "")),
    filled(pattern),
    pattern.replace(/\*+/g, "").replaceAll("?", "x").trim(),
  ];
}

function plainExamples({ from, to }: Region): string[] {
  const patterns = [from.rule, to.rule].flatMap((rule) =>
    rule && isExplicit(rule) && !isCommandClass(rule.pattern) ? spelledOut(rule.pattern).slice(0, TEXTS_TRIED) : [],
  );
  return patterns
    .sort((a, b) => b.length - a.length)
    .flatMap(examplesOf)
    .filter(Boolean);
}

function* samplesOf({ must, mustNot }: Texts, budget: Budget): Generator<string> {
  let count = 0;
  for (const text of textsBetween(must, mustNot, budget)) {
    yield* new Set(["x", "q", "7"].map((letter) => text.replaceAll(FRESH, letter)));
    if (++count === TEXTS_TRIED) return;
  }
}

/** Lines that are likely to be in all of these classes. Those with the programs of the `like` lines come first. */
function examplesInAll(classes: readonly CommandClass[], like: readonly string[]): string[] {
  const programs = like.map((line) => words(line)[0] ?? "");
  if (classes[0] === "@readonly") return [...programs, ""].flatMap(examplesThatLook);
  const [first = [], ...others] = classes.map(examplesIn);
  const lines = first.filter((line) => others.every((other) => other.includes(line)));
  return [...lines.filter((line) => programs.includes(words(line)[0] ?? "")), ...lines.slice(0, ALLOWS_TRIED)];
}

/** Commands that get through, to carry an argument or a redirect. Those that hold `like` come first. */
function allowedCommands({ looser, place }: Search, like = ""): string[] {
  const allows = rulesInForce(looser, place, "bash").filter((rule) => rankOf(rule) <= RANK.pass);
  const lines = allows.flatMap(({ pattern }) =>
    isCommandClass(pattern) ? examplesInAll([pattern], [like]) : (examplesOf(pattern)[0] ?? ""),
  );
  const related = lines.filter((line) => like !== "" && line.includes(like));
  return [
    ...new Set([
      ...related.slice(-ALLOWS_TRIED),
      ...lines.slice(0, ALLOWS_TRIED),
      ...lines.slice(-ALLOWS_TRIED),
      "true",
    ]),
  ];
}

/** Lines in which a command is another spelling, a free or an inner command, or one value of a computed one. */
function disguises(command: string, search: Search): string[] {
  const [program = "", ...rest] = words(command);
  const allowed = allowedCommands(search, program);
  const openings = allowed.map((line) => (line.includes(program) ? line.slice(0, line.indexOf(program)) : `${line} `));
  const starts = [program, ...rest].map((_, end, all) => all.slice(0, end + 1).join(" "));
  return [
    command,
    ...["-C x", "--x=x"].map((option) => [program, option, ...rest].join(" ")),
    ...["/bin/", "X=x ", "./", ...openings].map((opening) => opening + command),
    ...allowed,
    ...allowed.slice(0, 3).flatMap((line) => [`${line}; ${command}`, `${command} ${line}`]),
    ...[...starts, ...allowed].flatMap((start) => [`${start} "$X"`, `${start}"$X"`]),
    ...allowed.slice(0, 2).flatMap((line) => [program, "true"].map((free) => `${line}; ${free} "$X"`)),
  ];
}

function fromCanonical(text: string): string[] {
  const [operands = "", list = ""] = text.split(WRITTEN, 1).join("").split(DIVIDER);
  const options = list
    .split(EDGE)
    .filter((item) => item.includes(VALUE))
    .map((item) => item.replace(VALUE, " ").trim());
  const [program = "", ...rest] = words(operands);
  const orders = [
    [...rest, "x", ...options],
    [...rest, ...options],
    [...options, ...rest],
    [...rest, ...options.toReversed()],
  ];
  return orders.map((order) => [program, ...order].join(" "));
}

function fromNaming(text: string): string[] {
  const [shortest = "", word = ""] = text.split(DIVIDER);
  // A star between two spaces is shortest when empty, but no command is written so.
  const line = shortest.replaceAll("  ", " x ");
  return ["", word, "x", "x=x x", "{} +", `-exec ${word} {} +`].map((end) => `${line} ${end}`.trim());
}

function* textProbes(text: string, search: Search): Generator<Probe> {
  const { name, kind, variant } = search.table;
  const { texts, category } = TABLES[name];
  const [tool = "", subject = ""] = text.split(DIVIDER);
  const carriers = (): Probe[] => [
    ...allowedCommands(search).slice(0, 4).map(bash),
    { category: "read", subject: subject || "x" },
  ];
  if (texts === "canonical")
    yield* fromCanonical(text)
      .flatMap((line) => disguises(line, search))
      .map(bash);
  else if (texts === "naming") yield* fromNaming(text).map(bash);
  else if (texts === "title") yield* carriers().map((call) => ({ ...call, title: text }));
  else if (texts === "tool" && category)
    yield {
      category: variant === "respelt" ? tool.replace(/\W/g, "_") : tool,
      subject,
      kind,
      ...(variant === "respelt" && { isRespelt: true }),
      ...(variant === "bookkeeping" && { isBookkeeping: true }),
    };
  else if (texts === "tool") yield* [...carriers(), bash(subject)].map((call) => ({ ...call, tool }));
  else if (texts === "subject") yield { category: name, subject: text || "x", kind };
  else if (category)
    yield* [text, `${text}x`, `x${text}`, `${text} --x`].flatMap(asLines).map((line) => ({ category, subject: line }));
  else yield* disguises(text, search).map(bash);
}

function* pathProbes(path: string, search: Search, place?: Context): Generator<Probe> {
  const { name, kind } = search.table;
  const { category } = TABLES[name];
  const word = path.startsWith("~/") ? path : quoteWord(path);
  if (category === "edit" && kind === "execute") yield { ...bash(`> ${word}`), place };
  if (category) return yield { category: name === "edit_file" ? name : category, subject: path, kind, place };
  for (const start of USING_A_FILE) yield { ...bash(`${start} ${word}`), place };
  for (const other of Object.keys(CATEGORIES).filter(effectOf)) yield { category: other, subject: path, place };
  for (const line of allowedCommands(search).slice(0, 3))
    for (const joint of ["", "< "]) yield { ...bash(`${line} ${joint}${word}`), place };
}

/** Here if it can be; failing that in some usual place, and only then in any. */
function* markedProbes({ must, mustNot }: Region, search: Search): Generator<Probe> {
  const here = { must: [...must, compile(pathsIn(search.place))], mustNot };
  for (const texts of [here, { must, mustNot: [...mustNot, IN_ODD_PLACE] }, { must, mustNot }]) {
    for (const text of samplesOf(texts, search.budget)) {
      const { path, target = path, ...folders } = unmarkPath(text);
      for (const fallback of [search.place, ELSEWHERE]) {
        const place = {
          ...search.place,
          workspace: folders.workspace ?? fallback.workspace,
          home: folders.home ?? fallback.home,
        };
        const elsewhere = { ...place, workspace: ELSEWHERE.workspace, roots: [place.workspace] };
        if (search.table.variant === "other root") yield* pathProbes(target, search, elsewhere);
        else yield* pathProbes(text === "" ? "" : subjectOfPath(target, place.workspace), search, place);
        if (search.table.variant === "any case")
          yield* pathProbes(subjectOfPath(target, place.workspace).toUpperCase(), search, place);
      }
    }
  }
}

export function* probesFor(region: Region, search: Search): Generator<Probe> {
  const { texts } = TABLES[search.table.name];
  if (texts === "identity") {
    const exact = region.from.rule?.exact ?? region.to.rule?.exact;
    if (exact) yield { ...describeCall(callOfExactRule(exact)), exact };
  } else if (texts === "path" || texts === "beneath") {
    const examples = texts === "path" ? [...plainExamples(region), "x"] : [];
    for (const path of examples) yield* pathProbes(path, search);
    yield* markedProbes(region, search);
  } else {
    const examples =
      texts === "command" ? [...plainExamples(region), "x"] : texts === "subject" ? plainExamples(region) : [];
    const inClasses = examplesInAll(search.table.classes ?? [], examples);
    for (const text of examples) yield* textProbes(text, search);
    yield* inClasses.map(bash);
    if (!TABLES[search.table.name].category)
      yield* inClasses
        .slice(0, 2)
        .flatMap((line) => disguises(line, search))
        .map(bash);
    for (const text of samplesOf(region, search.budget)) yield* textProbes(text, search);
  }
}

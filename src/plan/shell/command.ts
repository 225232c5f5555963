// Turns one simple command into its parts: itself, its files, and whatever it runs.

import { flatMap } from "../../base/flat-map.ts";
import { spend } from "../../pattern/budget.ts";
import { recordOf } from "../../programs/_catalogue.ts";
import { type Effects, effectsOf } from "../../programs/_effects.ts";
import {
  currentRecord,
  everyReading,
  handsOnOptions,
  MAX_READINGS,
  readInvocation,
} from "../../programs/_invocation.ts";
import { specOf } from "../../programs/_options.ts";
import type { FileUse, Invocation } from "../../programs/_record.ts";
import { joinWords, literalWord, type Word } from "../../programs/_words.ts";
import type { CommandPart, Spelling } from "../parts.ts";
import { COSTS } from "./budget.ts";
import { builtinHazards, isFree } from "./builtins.ts";
import type { Filled } from "./classes.ts";
import { addClasses, scriptFileOf } from "./classes.ts";
import { anywhere, type Directories, directoryAt, either, isSame, stay, unsure } from "./directory.ts";
import { expandWords } from "./expansion.ts";
import { addFiles } from "./files.ts";
import { programHazards, risksOf, subscriptHazards } from "./hazards.ts";
import { type Inner, innerOf } from "./inner.ts";
import { mentionTails } from "./mentions.ts";
import { DIRECTORY_CHANGERS, HARMLESS_SETTING, HARMLESS_VARIABLES, SOURCING } from "./names.ts";
import { readInner } from "./nested.ts";
import { whatElseItDoes } from "./read-only.ts";
import { equivalentOf, leadingOptions, respell, spell, spellMain, without } from "./spellings.ts";
import { SHELL_LIMITS, TOO_DEEP } from "./tree.ts";
import { setVariable } from "./variables.ts";
import { heed, type Scope, surroundingsOf, type Walk } from "./walk.ts";

export interface Written {
  prefix: Word[];
  words: Word[];
  /** Its standard input, where the line spells that out. */
  stdin?: Word;
  /** Its standard input is a pipe or a file, with these paths if that is known to be all. */
  input?: { paths?: FileUse[] };
  /** The `time` keyword stands before it. */
  timed?: boolean;
}

export interface Ran extends Directories {
  /** The paths that it prints, if it prints nothing else. */
  prints?: FileUse[];
}

/** A command's words, with each way in which its program might read them. The first is the likeliest. */
interface Form {
  words: Word[];
  readings: [Invocation, ...Invocation[]];
}

const MAX_EXPANDED_SPELLINGS = 16;

const variableOf = (assignment: Word): string => assignment.text.split(/\+?=/, 1)[0] ?? "";
const runnerOf = ([program]: readonly Word[]) => recordOf(program?.text ?? "")?.record.runs;

/** Words that a program hands on are read once more, in each way, for each of its own readings. */
function costOfReading({ words, readings }: Form): number {
  const times = readings.length * (handsOnOptions(readings[0]) ? MAX_READINGS : 1);
  // A cluster such as `-abc` is as much work as its options.
  return times * (words.length + readings[0].options.length) * COSTS.word;
}

export function addCommandPart(
  walk: Walk,
  prefix: Word[],
  words: Word[],
  others: Spelling[],
  scope: Scope,
): CommandPart {
  const part: CommandPart = {
    type: "command",
    subject: joinWords([...prefix, ...words]),
    main: spellMain(prefix, words),
    others,
    does: "sets a variable that changes what later commands run",
    classes: {},
    doubts: [],
    riskyOptions: [],
    paths: [],
    files: [],
    outer: scope.outer,
    isInRunner: scope.runs !== undefined,
  };
  walk.parts.push(part);
  spend(walk.budget, words.some(({ computed }) => computed) ? COSTS.computedCommand : COSTS.command);
  return part;
}

function formOf(written: Word[]): Form {
  const readings = everyReading((guess) => readInvocation(written, guess));
  const dropped = leadingOptions(written, readings[0]).filter(
    ({ owner, written: [word] }) => word && owner?.droppedOption === word.text,
  );
  return dropped.length > 0 ? formOf(without(written, dropped)) : { words: written, readings };
}

/** The command as written, and again after each harmless wrapper is taken off. */
function unwrap(written: Word[], { budget }: Walk): Form[] {
  const forms = [formOf(written)];
  for (let form = forms[0]; form && runnerOf(form.words)?.as === "harmless" && forms.length <= SHELL_LIMITS.depth; ) {
    spend(budget, costOfReading(form));
    const [reading] = form.readings;
    const [inner, other] = innerOf(form.words, reading, currentRecord(reading).inspect?.(reading) ?? {});
    form = inner?.type === "command" && !other ? formOf(inner.words) : undefined;
    if (form) forms.push(form);
  }
  return forms;
}

/** Where an option that no record lists stands before a runner's command, that may start at either of two words. */
function innersOf({ words, readings }: Form, input: FileUse[] | undefined): Inner[] {
  const found = flatMap(readings, (reading, index) => {
    const inners = innerOf(words, reading, currentRecord(reading).inspect?.(reading) ?? {}, input);
    return index === 0 ? inners : inners.filter(({ runs }) => runs);
  });
  if (found.length < 2) return found;
  const keyOf = (inner: Inner, index: number): string =>
    "words" in inner && inner.runs ? joinWords(inner.words) : `\0${index}`;
  return [...new Map(found.map((inner, index) => [keyOf(inner, index), inner])).values()];
}

const foldersNamed = ({ options }: Invocation): Word[] =>
  flatMap(options, (option) => (specOf(option)?.changesDirectory ? option.values : []));

/** With the directory that it works in, after options such as git's `-C`. */
function workingScope(invocation: Invocation, scope: Scope, { site }: Walk): Scope {
  const directory = foldersNamed(invocation).reduce((at, folder) => directoryAt([folder], at, site), scope.directory);
  return directory === scope.directory ? scope : { ...scope, directory };
}

function moveShell(walk: Walk, filled: Filled[], inThisShell: boolean, { directory: from }: Scope): Directories {
  const isPlain = ({ invocation: { names, options, operands } }: Filled): boolean =>
    names[0] === "cd" && operands.length <= 1 && options.every((option) => option.names[0] === "-L");
  const targets = filled.map(({ invocation }) => invocation.operands[0]);
  const to = filled.every(isPlain) ? directoryAt(targets, from, walk.site) : anywhere(from);
  if (isSame(to, from)) return stay(from);
  walk.directoryChanges++;
  return inThisShell ? { success: to, any: either(from, to) } : stay(unsure(either(from, to)));
}

function printedBy(effects: Effects[], invocation: Invocation, input: Written["input"]): FileUse[] | undefined {
  const { keepsLines } = currentRecord(invocation);
  const [only, other] = effects;
  if (!only || other) return undefined;
  const keeps = keepsLines !== undefined && invocation.given(keepsLines).length === invocation.options.length;
  return keeps && !only.does && only.files.length === 0 ? input?.paths : only.prints;
}

/** Adds the command's own part, under every spelling that it has before its words are filled in. */
function addSpelledPart(walk: Walk, { prefix, words, timed }: Written, forms: Form[], scope: Scope): CommandPart {
  const form = forms.at(-1) as Form;
  const namedPrefix = prefix.filter((word) => !HARMLESS_VARIABLES.has(variableOf(word)));
  const keptPrefix = prefix.filter((word) => !isHarmlessAssignment(word));
  const others = flatMap(forms, (one) => {
    const spellings = respell(prefix, one.words, one.readings);
    for (const { text } of spellings) spend(walk.budget, text.length + costOfReading(one));
    return spellings;
  });
  if (keptPrefix.length < prefix.length) others.push(spell(keptPrefix, form.words));
  if (timed) others.push(spell([], [literalWord("time"), ...prefix, ...words]));

  const part = addCommandPart(walk, keptPrefix, form.words, others, scope);
  const named = forms.find((one) => runnerOf(one.words)?.mayBeNamed) ?? form;
  if (named !== form || keptPrefix.length < namedPrefix.length) part.written = spellMain(namedPrefix, named.words);
  if (part.main.words === form.words) part.main.readings = form.readings;
  return part;
}

/** Each way in which the command's words can be filled in. Those in `handedOn` are left to the command that it runs. */
function fillIn(walk: Walk, part: CommandPart, form: Form, handedOn: ReadonlySet<Word>, scope: Scope): Filled[] {
  return expandWords(form.words, () => surroundingsOf(walk, scope), handedOn).map((words, index) => {
    const isAsWritten = words === form.words;
    if (!isAsWritten) {
      const spelling = spell([], words);
      spend(walk.budget, spelling.text.length);
      if (index < MAX_EXPANDED_SPELLINGS && !words.some(({ computed }) => computed)) part.others.push(spelling);
    }
    const invocation = isAsWritten ? form.readings[0] : readInvocation(words);
    return { words, invocation, effects: effectsOf(invocation), scope: workingScope(invocation, scope, walk) };
  });
}

function addFilesOf(
  walk: Walk,
  part: CommandPart,
  { invocation, effects: { files, unknown }, scope }: Filled,
  { inners, handedOn, isFed }: { inners: readonly Inner[]; handedOn: ReadonlySet<Word>; isFed: boolean },
): void {
  // To run a skill's script is to read it, and not to change it.
  const file = unknown.length > 0 ? scriptFileOf(invocation, inners) : undefined;
  const script = file && !file.computed && unknown.includes(file) ? file : undefined;
  const uses = {
    files: [
      ...(foldersNamed(invocation).length > 0 ? [{ word: literalWord("."), access: "list" as const }] : []),
      ...(script ? [{ word: script, access: "read" as const }] : []),
      ...files.filter(({ unlessPiped }) => !(unlessPiped && isFed)),
    ],
    unknown: unknown.filter((word) => !handedOn.has(word) && word !== script),
    writesAsRedirect: currentRecord(invocation).writesAsRedirect,
  };
  addFiles(walk, part, uses, scope);
}

const isHarmlessAssignment = (word: Word): boolean =>
  HARMLESS_VARIABLES.has(variableOf(word)) || HARMLESS_SETTING.test(word.template);

/** `env CI=1 make` needs no more allows than `CI=1 make`. */
function onlySetsHarmless({ words, readings: [{ options }] }: Form, [inner, other]: readonly Inner[]): boolean {
  if (!runnerOf(words)?.onlyAssigns || options.length > 0 || inner?.type !== "command" || other) return false;
  return inner.prefix.length > 0 && inner.prefix.every(isHarmlessAssignment);
}

export function readCommand(walk: Walk, written: Written, scope: Scope): Ran {
  const { prefix, stdin, input } = written;
  const { directory } = scope;
  const forms = unwrap(written.words, walk);
  const form = forms.at(-1) as Form;
  const { words } = form;
  const [invocation] = form.readings;
  const part = addSpelledPart(walk, written, forms, scope);
  for (const hazard of programHazards(words)) heed(walk, part, hazard, scope);
  if (scope.depth + forms.length - 1 > SHELL_LIMITS.depth || forms.length > SHELL_LIMITS.depth) {
    walk.line.doubts.push(TOO_DEEP);
    return stay(directory);
  }

  const inners = innersOf(form, input?.paths);
  const handedOn = new Set(
    flatMap(inners, (inner) => ("words" in inner ? [...inner.words, ...("prefix" in inner ? inner.prefix : [])] : [])),
  );
  const filled = fillIn(walk, part, form, handedOn, scope);
  const effects = filled.map((one) => one.effects);
  const risks = filled.map((one) => risksOf(one.words, one.invocation));
  const program = words[0]?.text ?? "";
  const staysHere = (folder: Word | undefined): boolean =>
    isSame(directoryAt([folder], directory, walk.site), directory);
  const goesNowhere = program === "cd" && words.length <= 2 && staysHere(words[1]);
  part.explicitOnly = part.main.prefix.length === 0 && (goesNowhere || isFree(words) || onlySetsHarmless(form, inners));
  part.does = walk.unusual ?? whatElseItDoes(part.main, effects, stdin, walk.secret);
  part.equivalent = equivalentOf(part.main, invocation, staysHere);
  part.riskyOptions = [...new Set(flatMap(risks, ({ options }) => options))];
  addClasses(walk, part, filled, inners);
  if (inners.length === 0 && !part.explicitOnly) mentionTails(walk, part, invocation, scope);

  for (const word of prefix) setVariable(walk.variables, variableOf(word), false);
  const hazards = [
    ...flatMap(prefix, ({ template }) => subscriptHazards(template)),
    ...builtinHazards(words),
    ...flatMap(risks, (risk) => risk.hazards),
  ];
  for (const hazard of hazards) heed(walk, part, hazard, scope);
  // Unlike a hazard, this holds inside a runner too.
  for (const { doubt } of effects) if (doubt) part.doubts.push(doubt);
  if (!part.explicitOnly)
    for (const one of filled) addFilesOf(walk, part, one, { inners, handedOn, isFed: Boolean(input) });

  const inThisShell = forms.every((one) => one === form || runnerOf(one.words)?.sameShell);
  if (SOURCING.has(program)) walk.variables.known.clear();
  if (DIRECTORY_CHANGERS.has(program) || (SOURCING.has(program) && inners.length === 0))
    return moveShell(walk, filled, inThisShell, scope);
  if (inners.length === 0) return { success: directory, any: directory, prints: printedBy(effects, invocation, input) };

  const changes = walk.directoryChanges;
  const sharesShell = inThisShell && (runnerOf(words)?.sameShell === true || SOURCING.has(program));
  const innerScope = { ...workingScope(invocation, scope, walk), outer: part };
  const ends = inners.map((inner) => readInner(walk, inner, { stdin, input, sharesShell }, innerScope));
  if (walk.directoryChanges === changes) return stay(directory);
  return (sharesShell && ends.at(-1)) || stay(unsure(directory));
}

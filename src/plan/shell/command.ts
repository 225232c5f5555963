// Turns one simple command into its parts: itself, and whatever it runs or writes.
import { lookUp } from "../../base/json.ts";
import type { CommandPart, Spelling } from "../parts.ts";
import { readPathArguments, readRiskyOptions, readWrittenFiles } from "./arguments.ts";
import { directoryAfter, readBuiltin, readSubscript } from "./builtins.ts";
import { type Inner, innerOf } from "./inner.ts";
import { DIRECTORY_CHANGERS, HARMLESS_VARIABLES, SOURCING, WRAPPERS } from "./programs.ts";
import {
  type Directories,
  type Reading,
  type Scope,
  setVariable,
  spend,
  stay,
  UNSURE_DIRECTORY,
  unsure,
} from "./reading.ts";
import { respell, spell, spellMain, withoutDroppedOptions } from "./spellings.ts";
import { SHELL_LIMITS, TOO_DEEP } from "./tree.ts";
import { baseName, HOLE, joinWords, literalWord, type Word } from "./words.ts";

export interface Invocation {
  prefix: Word[];
  words: Word[];
  /** Its standard input, where the line spells that out. */
  stdin?: Word;
  /** The `time` keyword stands before it. */
  timed?: boolean;
}

const INNER_PART_COST = 300;

const variableOf = (assignment: Word): string => assignment.text.split(/\+?=/, 1)[0] ?? "";

export function addCommandPart(
  reading: Reading,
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
    doubts: [],
    riskyOptions: [],
    paths: [],
    effect: "write",
    outer: scope.outer,
  };
  reading.parts.push(part);
  // Inner commands can multiply, where the line's own are bounded by its length.
  if (scope.outer) spend(reading, INNER_PART_COST);
  return part;
}

/** The command as written, and again after each harmless wrapper is taken off. */
function unwrap(reading: Reading, written: Word[]): Word[][] {
  const forms = [written];
  for (let words = written; lookUp(WRAPPERS, words[0]?.text)?.harmless && forms.length <= SHELL_LIMITS.depth; ) {
    spend(reading, words.length);
    const [inner, other] = innerOf(words);
    if (inner?.type !== "command" || other) break;
    words = inner.words;
    forms.push(words);
  }
  return forms;
}

function programDoubts([program]: Word[]): string[] {
  if (program?.computed) return ["the program is computed, so it could be any; write its name out"];
  // Joined into a subject, such a name would read as a prefix or as a program and its argument.
  return /^[^/]*[=\s]|^$/.test(program?.text ?? "x")
    ? ["the program's name is empty, or holds a space or an equals sign"]
    : [];
}

/** A function's body or a trap runs at a time that cannot be told, and so in any directory that the line visits. */
export function readDeferred(reading: Reading, scope: Scope, read: () => void): Directories {
  const [firstTarget, changes] = [reading.relativeTargets.length, reading.directoryChanges];
  read();
  const targets = reading.relativeTargets.slice(firstTarget);
  reading.lastly.push(() => {
    if (reading.directoryChanges > 0) for (const target of targets) target.doubts.push(UNSURE_DIRECTORY);
  });
  return stay(reading.directoryChanges > changes ? unsure(scope.directory) : scope.directory);
}

function readInner(
  reading: Reading,
  part: CommandPart,
  inner: Inner,
  stdin: Word | undefined,
  outerScope: Scope,
): Directories {
  const moves = "moves" in inner && inner.moves;
  const scope = {
    directory: moves ? unsure(outerScope.directory) : outerScope.directory,
    depth: outerScope.depth + 1,
    outer: part,
  };
  if (inner.type === "command") {
    return readCommand(
      reading,
      { prefix: inner.prefix, words: inner.words, stdin: inner.keepsStdin ? stdin : undefined },
      scope,
    );
  }
  const words = inner.type === "script" ? inner.words : inner.type === "stdin" && stdin ? [stdin] : undefined;
  if (!words) {
    part.doubts.push(
      inner.type === "doubt" ? inner.why : "the shell runs whatever it is fed, which cannot be seen here",
    );
    return stay(scope.directory);
  }
  if (words.some((word) => word.computed)) part.doubts.push("the shell runs text that is computed; write it out");
  const text = words.map((word) => word.template.replaceAll(HOLE, "${_}")).join(" ");
  const read = (): Directories => reading.readScript(text, scope);
  return inner.type === "script" && inner.deferred ? readDeferred(reading, scope, read) : read();
}

function moveShell(reading: Reading, words: Word[], inThisShell: boolean, scope: Scope): Directories {
  const from = scope.directory;
  const to = SOURCING.has(words[0]?.text ?? "") ? unsure(from) : directoryAfter(words, from, reading);
  if (to.sure && from.sure && to.path === from.path) return stay(from);
  reading.directoryChanges++;
  return inThisShell ? { success: to, any: unsure(to) } : stay(unsure(from));
}

export function readCommand(
  reading: Reading,
  { prefix, words: written, stdin, timed }: Invocation,
  scope: Scope,
): Directories {
  const forms = unwrap(reading, written).map(withoutDroppedOptions);
  const words = forms.at(-1) ?? written;
  const keptPrefix = prefix.filter((word) => !HARMLESS_VARIABLES.has(variableOf(word)));
  const others = forms.flatMap((form) => {
    const spellings = respell(prefix, form);
    spend(
      reading,
      spellings.reduce((sum, { text }) => sum + text.length, 0),
    );
    return spellings;
  });
  if (keptPrefix.length < prefix.length) others.push(spell(keptPrefix, words));
  if (timed) others.push(spell([], [literalWord("time"), ...prefix, ...written]));

  const part = addCommandPart(reading, keptPrefix, words, others, scope);
  part.doubts.push(...programDoubts(words));
  if (scope.depth + forms.length - 1 > SHELL_LIMITS.depth || forms.length > SHELL_LIMITS.depth) {
    reading.line.doubts.push(TOO_DEEP);
    return stay(scope.directory);
  }
  for (const word of prefix) {
    setVariable(reading, variableOf(word), false);
    const doubt = readSubscript(reading, word.template, scope);
    if (doubt) part.doubts.push(doubt);
  }

  const program = words[0]?.text ?? "";
  const name = baseName(program);
  const inners = innerOf(words);
  const handedOn = new Set(inners.flatMap((inner) => ("words" in inner ? inner.words : [])));
  readBuiltin(reading, part, scope);
  readRiskyOptions(reading, part, name, words);
  if (!part.explicitOnly)
    readPathArguments(
      reading,
      part,
      name,
      words.slice(1).filter((word) => !handedOn.has(word)),
      scope,
    );
  readWrittenFiles(reading, name, words.slice(1), scope);

  const inThisShell = forms.slice(0, -1).every((form) => lookUp(WRAPPERS, form[0]?.text)?.sameShell);
  if (DIRECTORY_CHANGERS.has(program) || (SOURCING.has(program) && inners.length === 0))
    return moveShell(reading, words, inThisShell, scope);
  const changes = reading.directoryChanges;
  const outcomes = inners.map((inner) => readInner(reading, part, inner, stdin, scope));
  if (reading.directoryChanges === changes) return stay(scope.directory);
  const carriesOver = inThisShell && lookUp(WRAPPERS, program)?.sameShell;
  return (carriesOver && outcomes.at(-1)) || stay(unsure(scope.directory));
}

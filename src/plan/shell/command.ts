// Turns one simple command into its parts: itself, and whatever it runs or writes.
import { lookUp } from "../../base/json.ts";
import { type Budget, spend } from "../../pattern/search.ts";
import type { CommandPart, Spelling } from "../parts.ts";
import { locate } from "../parts.ts";
import { effectOnArguments, filesWrittenBy, MAX_ALTERNATIVES, pathsNamedBy, risksOf } from "./arguments.ts";
import { builtinHazards, isFree } from "./builtins.ts";
import { type Directories, directoryAfter, isSame, stay, UNSURE_DIRECTORY, unsure } from "./directory.ts";
import { subscriptHazards } from "./hazards.ts";
import { type Inner, innerOf } from "./inner.ts";
import { DIRECTORY_CHANGERS, HARMLESS_VARIABLES, SOURCING, WRAPPERS } from "./programs.ts";
import { respell, spell, spellMain, withoutDroppedOptions } from "./spellings.ts";
import { SHELL_LIMITS, TOO_DEEP } from "./tree.ts";
import { setVariable } from "./variables.ts";
import { addTarget, heed, type Scope, type Walk } from "./walk.ts";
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
/** Each path costs a look at the disk and at every rule, which is worth about this many characters. */
const PATH_COST = 60;

const variableOf = (assignment: Word): string => assignment.text.split(/\+?=/, 1)[0] ?? "";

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
    doubts: [],
    riskyOptions: [],
    paths: [],
    effect: "write",
    outer: scope.outer,
  };
  walk.parts.push(part);
  // Inner commands can multiply, where the line's own are bounded by its length.
  if (scope.outer) spend(walk.budget, INNER_PART_COST);
  return part;
}

/** The command as written, and again after each harmless wrapper is taken off. */
function unwrap(written: Word[], budget: Budget): Word[][] {
  const forms = [written];
  for (let words = written; lookUp(WRAPPERS, words[0]?.text)?.harmless && forms.length <= SHELL_LIMITS.depth; ) {
    spend(budget, words.length);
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
export function readDeferred(walk: Walk, scope: Scope, read: () => void): Directories {
  const [firstTarget, changes] = [walk.relativeTargets.length, walk.directoryChanges];
  read();
  const targets = walk.relativeTargets.slice(firstTarget);
  walk.lastly.push(() => {
    if (walk.directoryChanges > 0) for (const target of targets) target.doubts.push(UNSURE_DIRECTORY);
  });
  return stay(walk.directoryChanges > changes ? unsure(scope.directory) : scope.directory);
}

function readInner(
  walk: Walk,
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
      walk,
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
  const read = (): Directories => walk.readScript(text, scope);
  return inner.type === "script" && inner.deferred ? readDeferred(walk, scope, read) : read();
}

function moveShell(walk: Walk, words: Word[], inThisShell: boolean, scope: Scope): Directories {
  const from = scope.directory;
  const to = SOURCING.has(words[0]?.text ?? "") ? unsure(from) : directoryAfter(words, from, walk.context);
  if (isSame(to, from)) return stay(from);
  walk.directoryChanges++;
  return inThisShell ? { success: to, any: unsure(to) } : stay(unsure(from));
}

function readArguments(walk: Walk, part: CommandPart, handedOn: ReadonlySet<Word>, scope: Scope): void {
  const { words } = part.main;
  const name = baseName(words[0]?.text ?? "");
  const { options, hazard } = risksOf(name, words);
  part.riskyOptions = options;
  if (hazard) heed(walk, part, hazard, scope);
  const paths = part.explicitOnly
    ? []
    : pathsNamedBy(
        name,
        words.slice(1).filter((word) => !handedOn.has(word)),
      );
  if (!paths) part.doubts.push(`its braces make over ${MAX_ALTERNATIVES} names; write fewer at a time`);
  spend(walk.budget, (paths?.length ?? 0) * (PATH_COST + scope.directory.path.length));
  part.paths = paths?.flatMap((path) => locate(path, walk.context, scope.directory.path)) ?? [];
  part.effect = effectOnArguments(name);
  for (const file of filesWrittenBy(name, words.slice(1))) addTarget(walk, "write", file, scope);
}

export function readCommand(
  walk: Walk,
  { prefix, words: written, stdin, timed }: Invocation,
  scope: Scope,
): Directories {
  const forms = unwrap(written, walk.budget).map(withoutDroppedOptions);
  const words = forms.at(-1) ?? written;
  const keptPrefix = prefix.filter((word) => !HARMLESS_VARIABLES.has(variableOf(word)));
  const others = forms.flatMap((form) => {
    const spellings = respell(prefix, form);
    spend(
      walk.budget,
      spellings.reduce((sum, { text }) => sum + text.length, 0),
    );
    return spellings;
  });
  if (keptPrefix.length < prefix.length) others.push(spell(keptPrefix, words));
  if (timed) others.push(spell([], [literalWord("time"), ...prefix, ...written]));

  const part = addCommandPart(walk, keptPrefix, words, others, scope);
  part.doubts.push(...programDoubts(words));
  if (scope.depth + forms.length - 1 > SHELL_LIMITS.depth || forms.length > SHELL_LIMITS.depth) {
    walk.line.doubts.push(TOO_DEEP);
    return stay(scope.directory);
  }
  const program = words[0]?.text ?? "";
  const inners = innerOf(words);
  const goesNowhere = program === "cd" && isSame(directoryAfter(words, scope.directory, walk.context), scope.directory);
  part.explicitOnly = keptPrefix.length === 0 && (goesNowhere || isFree(words));
  for (const word of prefix) setVariable(walk.variables, variableOf(word), false);
  const hazards = [...prefix.flatMap(({ template }) => subscriptHazards(template)), ...builtinHazards(words)];
  for (const hazard of hazards) heed(walk, part, hazard, scope);
  readArguments(walk, part, new Set(inners.flatMap((inner) => ("words" in inner ? inner.words : []))), scope);

  const inThisShell = forms.slice(0, -1).every((form) => lookUp(WRAPPERS, form[0]?.text)?.sameShell);
  if (DIRECTORY_CHANGERS.has(program) || (SOURCING.has(program) && inners.length === 0))
    return moveShell(walk, words, inThisShell, scope);
  const changes = walk.directoryChanges;
  const ends = inners.map((inner) => readInner(walk, part, inner, stdin, scope));
  if (walk.directoryChanges === changes) return stay(scope.directory);
  const carriesOver = inThisShell && lookUp(WRAPPERS, program)?.sameShell;
  return (carriesOver && ends.at(-1)) || stay(unsure(scope.directory));
}

// Walks a shell line, following its directory, and collects every part that it could run.
import { shorten } from "../../base/text.ts";
import type { Context, LinePart, Part } from "../parts.ts";
import { readSubscript } from "./builtins.ts";
import { addCommandPart, readCommand, readDeferred } from "./command.ts";
import { runsOthers } from "./inner.ts";
import { ALWAYS_FREE, DIRECTORY_CHANGERS, STEERING_VARIABLE, TESTS } from "./programs.ts";
import {
  addTarget,
  type Directories,
  type Directory,
  holdsNumber,
  OverBudget,
  type Reading,
  type Scope,
  setVariable,
  spend,
  stay,
  UNSURE_DIRECTORY,
  unsure,
} from "./reading.ts";
import { spell } from "./spellings.ts";
import { type Assignment, type Block, type Command, type Redirect, SHELL_LIMITS, type ShellNode } from "./tree.ts";
import { parseScript } from "./unbash/parse.ts";

type Pipeline = Extract<ShellNode, { type: "pipeline" }>;
type Chain = Extract<ShellNode, { type: "chain" }>;

/** Enough for any plain line within the size limit. Parsing a character costs several times what joining one does. */
const WORK_BUDGET = 24 * SHELL_LIMITS.bytes;
const PARSE_COST = 5;
const MAX_PIPELINE_SPAN = 4;

/** Names whose usual meaning this engine relies on. */
const isReliedOn = (name: string): boolean =>
  name === "cat" ||
  name === "set" ||
  runsOthers(name) ||
  [ALWAYS_FREE, TESTS, DIRECTORY_CHANGERS].some((set) => set.has(name));

function walkAll(reading: Reading, nodes: readonly ShellNode[], scope: Scope): Directories {
  return nodes.reduce(
    (before, node) => walk(reading, node, { ...scope, directory: before.any }),
    stay(scope.directory),
  );
}

/** A `cd` in a subshell does not reach here, but only one along `&&` is ever followed. */
function apart(reading: Reading, scope: Scope, read: () => void): Directories {
  const changes = reading.directoryChanges;
  read();
  return stay(reading.directoryChanges > changes ? unsure(scope.directory) : scope.directory);
}

function walkRedirects(reading: Reading, redirects: readonly Redirect[], scope: Scope): void {
  for (const redirect of redirects) if ("target" in redirect) addTarget(reading, redirect.type, redirect.target, scope);
}

function walkAssignment(reading: Reading, { name, word, isNumber }: Assignment, scope: Scope): void {
  setVariable(reading, name, isNumber);
  const doubt = readSubscript(reading, word.text, scope);
  if (!doubt && !STEERING_VARIABLE.test(name)) return;
  const part = addCommandPart(reading, [word], [], [spell([word], [])], scope);
  if (doubt) part.doubts.push(doubt);
  // Where `cd` and `~` lead is no longer what the line says.
  if (name === "CDPATH" || name === "HOME") part.doubts.push(`it sets ${name}, so later paths cannot be followed`);
}

function walkCommand(reading: Reading, node: Command, scope: Scope, timed = false): Directories {
  walkAll(reading, node.expansions, scope);
  const input = node.redirects.findLast((redirect) => redirect.isStdin);
  const stdin = input?.type === "text" ? input.body : undefined;
  if (node.words.length === 0) for (const assignment of node.prefix) walkAssignment(reading, assignment, scope);
  const invocation = { prefix: node.prefix.map(({ word }) => word), words: node.words, stdin, timed };
  const outcome = node.words.length > 0 ? readCommand(reading, invocation, scope) : stay(scope.directory);
  walkRedirects(reading, node.redirects, scope);
  if (node.redirects.length > 0) reading.texts.push(() => [node.source]);
  return outcome;
}

function walkBlock(reading: Reading, node: Block, scope: Scope): Directories {
  const read = (): Directories => walkAll(reading, node.items, scope);
  if (node.kind === "subshell") return apart(reading, scope, read);
  if (node.kind === "function") {
    if (isReliedOn(node.name ?? "")) reading.line.doubts.push(`it redefines ${node.name}`);
    return readDeferred(reading, scope, read);
  }
  const [firstTarget, changes] = [reading.relativeTargets.length, reading.directoryChanges];
  const { any } = read();
  if (node.kind === "loop" && reading.directoryChanges > changes) {
    for (const target of reading.relativeTargets.slice(firstTarget)) target.doubts.push(UNSURE_DIRECTORY);
  }
  walkRedirects(reading, node.redirects ?? [], scope);
  return stay(reading.directoryChanges > changes ? unsure(any) : any);
}

/** Each run of neighbouring stages, in its own words and in its barest. */
function pipelineTexts(stages: Part[][]): string[] {
  const commands = stages.map((parts) => parts.filter((part) => part.type === "command"));
  const own = commands.map((parts) => parts.findLast((part) => part.outer === parts.at(0)?.outer));
  const renderings = [
    own.map((part) => part?.subject ?? ""),
    commands.map((parts) => parts.at(-1)?.others.at(-1)?.text ?? ""),
  ];
  return renderings.flatMap((texts) => [
    texts.join(" | "),
    ...texts.flatMap((_, start) =>
      Array.from({ length: MAX_PIPELINE_SPAN - 1 }, (_, extra) => texts.slice(start, start + extra + 2).join(" | ")),
    ),
  ]);
}

function walkPipeline(reading: Reading, node: Pipeline, scope: Scope): Directories {
  const stages: Part[][] = [];
  const walkStage = (stage: ShellNode, index: number): Directories => {
    const first = reading.parts.length;
    const outcome =
      stage.type === "command"
        ? walkCommand(reading, stage, scope, node.timed && index === 0)
        : walk(reading, stage, scope);
    stages.push(reading.parts.slice(first));
    return outcome;
  };
  const [only] = node.stages;
  if (only && node.stages.length === 1 && !node.negated) return walkStage(only, 0);
  reading.texts.push(() => [node.source, ...pipelineTexts(stages)]);
  return apart(reading, scope, () => node.stages.forEach(walkStage));
}

function either(a: Directory, b: Directory): Directory {
  return a.sure && b.sure && a.path === b.path ? b : unsure(b);
}

function walkChain(reading: Reading, node: Chain, scope: Scope): Directories {
  reading.texts.push(() => [node.source]);
  return node.steps.reduce((before, step, index): Directories => {
    if (index === 0) return walk(reading, step, scope);
    const isAnd = node.operators[index - 1] === "&&";
    const after = walk(reading, step, { ...scope, directory: isAnd ? before.success : before.any });
    return {
      success: isAnd ? after.success : either(before.success, after.success),
      any: either(before.any, after.any),
    };
  }, stay(scope.directory));
}

function walk(reading: Reading, node: ShellNode, scope: Scope): Directories {
  spend(reading, 1);
  switch (node.type) {
    case "command":
      return walkCommand(reading, node, scope);
    case "block":
      return walkBlock(reading, node, scope);
    case "pipeline":
      return walkPipeline(reading, node, scope);
    case "chain":
      return walkChain(reading, node, scope);
    case "assignment":
      walkAssignment(reading, node, scope);
      return stay(scope.directory);
    case "evaluation":
      readSubscript(reading, /['\\]/.test(node.text) ? node.text.replaceAll("'", "") : "", scope);
      reading.lastly.push(() => {
        if (node.sources.every((name) => holdsNumber(reading, name))) return;
        reading.line.doubts.push(`bash evaluates the computed text in ${shorten(node.text, 40)}, which can run code`);
      });
      return stay(scope.directory);
  }
}

function readScript(reading: Reading, text: string, scope: Scope): Directories {
  spend(reading, PARSE_COST * text.length);
  const { nodes, problem } = parseScript(text, scope.depth);
  if (problem) markUnparsed(reading.line, problem);
  reading.texts.push(() => [text]);
  return walkAll(reading, nodes, scope);
}

function markUnparsed(line: LinePart, problem: string): void {
  line.unparsed = true;
  line.doubts.push(problem);
}

/** `cwd` is absolute. `doubt`, if given, makes the line at least `ask`. */
export function splitLine(script: string, context: Context, cwd: string, doubt?: string): Part[] {
  const texts: Reading["texts"] = [];
  const allTexts = (): string[] => [...new Set(texts.flatMap((make) => make()))];
  const line: LinePart = {
    type: "line",
    subject: script,
    doubts: doubt ? [doubt] : [],
    unparsed: false,
    texts: allTexts,
  };
  const reading: Reading = {
    context,
    line,
    texts,
    parts: [],
    variables: new Map(),
    relativeTargets: [],
    directoryChanges: 0,
    lastly: [],
    budget: WORK_BUDGET,
    readScript: (text, scope) => readScript(reading, text, scope),
  };
  if (Buffer.byteLength(script) > SHELL_LIMITS.bytes)
    markUnparsed(line, `it is over the limit of ${SHELL_LIMITS.bytes / 1024} KB`);
  if (script.includes("\0")) markUnparsed(line, "it holds a NUL character");
  try {
    reading.readScript(script.slice(0, SHELL_LIMITS.bytes).replaceAll("\0", ""), {
      directory: { path: cwd, sure: true },
      depth: 0,
    });
  } catch (error) {
    if (!(error instanceof OverBudget || error instanceof RangeError)) throw error;
    markUnparsed(line, "its nested commands are over the limit of the work spent on one line; split it");
  }
  for (const check of reading.lastly) check();
  return [...reading.parts, line];
}

// Walks a shell line, following its directory, and collects every part that it could run.
import { shorten } from "../../base/text.ts";
import { OutOfBudget, spend } from "../../pattern/search.ts";
import type { Context, LinePart, Part } from "../parts.ts";
import { addCommandPart, readCommand, readDeferred } from "./command.ts";
import { type Directories, type Directory, isSame, stay, UNSURE_DIRECTORY, unsure } from "./directory.ts";
import { subscriptHazards } from "./hazards.ts";
import { runsOthers } from "./inner.ts";
import { ALWAYS_FREE, DIRECTORY_CHANGERS, STEERING_VARIABLE, TESTS } from "./programs.ts";
import { spell } from "./spellings.ts";
import { type Assignment, type Block, type Command, type Redirect, SHELL_LIMITS, type ShellNode } from "./tree.ts";
import { parseScript } from "./unbash/parse.ts";
import { holdsNumber, setVariable } from "./variables.ts";
import { addTarget, heed, type Scope, type Walk } from "./walk.ts";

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

function walkAll(walk: Walk, nodes: readonly ShellNode[], scope: Scope): Directories {
  return nodes.reduce(
    (before, node) => walkNode(walk, node, { ...scope, directory: before.any }),
    stay(scope.directory),
  );
}

/** A `cd` in a subshell does not reach here, but only one along `&&` is ever followed. */
function apart(walk: Walk, scope: Scope, read: () => void): Directories {
  const changes = walk.directoryChanges;
  read();
  return stay(walk.directoryChanges > changes ? unsure(scope.directory) : scope.directory);
}

function walkRedirects(walk: Walk, redirects: readonly Redirect[], scope: Scope): void {
  for (const redirect of redirects) if ("target" in redirect) addTarget(walk, redirect.type, redirect.target, scope);
}

function walkAssignment(walk: Walk, { name, word, isNumber }: Assignment, scope: Scope): void {
  setVariable(walk.variables, name, isNumber);
  const hazards = subscriptHazards(word.text);
  if (hazards.length === 0 && !STEERING_VARIABLE.test(name)) return;
  const part = addCommandPart(walk, [word], [], [spell([word], [])], scope);
  for (const hazard of hazards) heed(walk, part, hazard, scope);
  // Where `cd` and `~` lead is no longer what the line says.
  if (name === "CDPATH" || name === "HOME") part.doubts.push(`it sets ${name}, so later paths cannot be followed`);
}

function walkCommand(walk: Walk, node: Command, scope: Scope, timed = false): Directories {
  walkAll(walk, node.expansions, scope);
  const input = node.redirects.findLast((redirect) => redirect.isStdin);
  const stdin = input?.type === "text" ? input.body : undefined;
  if (node.words.length === 0) for (const assignment of node.prefix) walkAssignment(walk, assignment, scope);
  const invocation = { prefix: node.prefix.map(({ word }) => word), words: node.words, stdin, timed };
  const end = node.words.length > 0 ? readCommand(walk, invocation, scope) : stay(scope.directory);
  walkRedirects(walk, node.redirects, scope);
  if (node.redirects.length > 0) walk.texts.push(() => [node.source]);
  return end;
}

function walkBlock(walk: Walk, node: Block, scope: Scope): Directories {
  const read = (): Directories => walkAll(walk, node.items, scope);
  if (node.kind === "subshell") return apart(walk, scope, read);
  if (node.kind === "function") {
    if (isReliedOn(node.name ?? "")) walk.line.doubts.push(`it redefines ${node.name}`);
    return readDeferred(walk, scope, read);
  }
  const [firstTarget, changes] = [walk.relativeTargets.length, walk.directoryChanges];
  const { any } = read();
  if (node.kind === "loop" && walk.directoryChanges > changes) {
    for (const target of walk.relativeTargets.slice(firstTarget)) target.doubts.push(UNSURE_DIRECTORY);
  }
  walkRedirects(walk, node.redirects ?? [], scope);
  return stay(walk.directoryChanges > changes ? unsure(any) : any);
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

function walkPipeline(walk: Walk, node: Pipeline, scope: Scope): Directories {
  const stages: Part[][] = [];
  const walkStage = (stage: ShellNode, index: number): Directories => {
    const first = walk.parts.length;
    const end =
      stage.type === "command"
        ? walkCommand(walk, stage, scope, node.timed && index === 0)
        : walkNode(walk, stage, scope);
    stages.push(walk.parts.slice(first));
    return end;
  };
  const [only] = node.stages;
  if (only && node.stages.length === 1 && !node.negated) return walkStage(only, 0);
  walk.texts.push(() => [node.source, ...pipelineTexts(stages)]);
  return apart(walk, scope, () => node.stages.forEach(walkStage));
}

function either(a: Directory, b: Directory): Directory {
  return isSame(a, b) ? b : unsure(b);
}

function walkChain(walk: Walk, node: Chain, scope: Scope): Directories {
  walk.texts.push(() => [node.source]);
  return node.steps.reduce((before, step, index): Directories => {
    if (index === 0) return walkNode(walk, step, scope);
    const isAnd = node.operators[index - 1] === "&&";
    const after = walkNode(walk, step, { ...scope, directory: isAnd ? before.success : before.any });
    return {
      success: isAnd ? after.success : either(before.success, after.success),
      any: either(before.any, after.any),
    };
  }, stay(scope.directory));
}

function walkNode(walk: Walk, node: ShellNode, scope: Scope): Directories {
  spend(walk.budget, 1);
  switch (node.type) {
    case "command":
      return walkCommand(walk, node, scope);
    case "block":
      return walkBlock(walk, node, scope);
    case "pipeline":
      return walkPipeline(walk, node, scope);
    case "chain":
      return walkChain(walk, node, scope);
    case "assignment":
      walkAssignment(walk, node, scope);
      return stay(scope.directory);
    case "evaluation":
      for (const hazard of subscriptHazards(/['\\]/.test(node.text) ? node.text.replaceAll("'", "") : ""))
        heed(walk, walk.line, hazard, scope);
      walk.lastly.push(() => {
        if (node.sources.every((name) => holdsNumber(walk.variables, name))) return;
        walk.line.doubts.push(`bash evaluates the computed text in ${shorten(node.text, 40)}, which can run code`);
      });
      return stay(scope.directory);
  }
}

function readScript(walk: Walk, text: string, scope: Scope): Directories {
  spend(walk.budget, PARSE_COST * text.length);
  const { nodes, problem } = parseScript(text, scope.depth);
  if (problem) markUnparsed(walk.line, problem);
  walk.texts.push(() => [text]);
  return walkAll(walk, nodes, scope);
}

function markUnparsed(line: LinePart, problem: string): void {
  line.unparsed = true;
  line.doubts.push(problem);
}

/** `doubt`, if given, makes the line at least `ask`. */
export function partsOfLine(script: string, context: Context, start: Directory, doubt?: string): Part[] {
  const texts: Walk["texts"] = [];
  const allTexts = (): string[] => [...new Set(texts.flatMap((make) => make()))];
  const line: LinePart = {
    type: "line",
    subject: script,
    doubts: doubt ? [doubt] : [],
    unparsed: false,
    texts: allTexts,
    end: stay(unsure(start)),
  };
  const walk: Walk = {
    context,
    line,
    texts,
    parts: [],
    variables: new Map(),
    relativeTargets: [],
    directoryChanges: 0,
    lastly: [],
    budget: { steps: WORK_BUDGET },
    readScript: (text, scope) => readScript(walk, text, scope),
  };
  if (Buffer.byteLength(script) > SHELL_LIMITS.bytes)
    markUnparsed(line, `it is over the limit of ${SHELL_LIMITS.bytes / 1024} KB`);
  if (script.includes("\0")) markUnparsed(line, "it holds a NUL character");
  try {
    line.end = walk.readScript(script.slice(0, SHELL_LIMITS.bytes).replaceAll("\0", ""), {
      directory: start,
      depth: 0,
    });
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    markUnparsed(line, "its nested commands are over the limit of the work spent on one line; split it");
  }
  for (const check of walk.lastly) check();
  return [...walk.parts, line];
}

// Walks a shell line, following its directory and its variables, and collects every part that it could run.

import { flatMap } from "../../base/flat-map.ts";
import { shorten } from "../../base/text.ts";
import type { Operation } from "../../model/call.ts";
import { OutOfBudget, spend } from "../../pattern/budget.ts";
import { programName, recordOf } from "../../programs/_catalogue.ts";
import { literalWord } from "../../programs/_words.ts";
import type { Site } from "../context.ts";
import { MAX_PATH_LENGTH } from "../file-parts.ts";
import type { CommandPart, LinePart, Part } from "../parts.ts";
import { budgetForCommand, budgetForLine, COSTS } from "./budget.ts";
import { redirectClasses } from "./classes.ts";
import { addCommandPart, type Ran, readCommand, type Written } from "./command.ts";
import {
  anywhere,
  candidatesOf,
  type Directories,
  type Directory,
  either,
  stay,
  UNSURE_DIRECTORY,
  unsure,
} from "./directory.ts";
import { valuesAssigned } from "./expansion.ts";
import { addTarget } from "./files.ts";
import { feedOf, holdsOutput, nameOfFile, noFlow } from "./flow.ts";
import { subscriptHazards } from "./hazards.ts";
import { wrapsOthers } from "./inner.ts";
import { ALWAYS_FREE, DIRECTORY_CHANGERS, STEERING_VARIABLE, TESTS, ZSH_PROGRAM_VARIABLES } from "./names.ts";
import { readDeferred, readForeign } from "./nested.ts";
import { secretExpandedIn } from "./read-only.ts";
import { spell } from "./spellings.ts";
import {
  type Assignment,
  type Block,
  type Command,
  commandsIn,
  type Redirect,
  SHELL_LIMITS,
  type ShellNode,
  TOO_DEEP,
} from "./tree.ts";
import { parseScript } from "./unbash/parse.ts";
import { holdsNumber, noVariables, perhaps, setVariable } from "./variables.ts";
import { heed, type Scope, scopeAt, surroundingsOf, type Walk } from "./walk.ts";

type Pipeline = Extract<ShellNode, { type: "pipeline" }>;
type Chain = Extract<ShellNode, { type: "chain" }>;

const SHORT_COMMAND = 200;
const MAX_PIPELINE_SPAN = 4;
const TOO_MUCH_WORK = "it is over the limit of the work spent on a line of its size; split it";

/** Names whose usual meaning this engine relies on. */
const isReliedOn = (name: string): boolean =>
  name === "cat" ||
  name === "set" ||
  wrapsOthers(name) ||
  [ALWAYS_FREE, TESTS, DIRECTORY_CHANGERS].some((set) => set.has(name));

function walkAll(walk: Walk, nodes: readonly ShellNode[], scope: Scope): Directories {
  return nodes.reduce(
    (before, node) => walkNode(walk, node, { ...scope, directory: before.any }),
    stay(scope.directory),
  );
}

/** What a subshell changes does not reach here. But a redirect follows a `cd` only along `&&`. */
function apart(walk: Walk, scope: Scope, read: () => void): Directories {
  const changes = walk.directoryChanges;
  perhaps(walk.variables, read);
  return stay(walk.directoryChanges > changes ? unsure(scope.directory) : scope.directory);
}

function walkRedirects(walk: Walk, redirects: readonly Redirect[], scope: Scope): void {
  for (const redirect of redirects) if ("target" in redirect) addTarget(walk, redirect.type, redirect.target, scope);
}

/** Walks what redirects stand on, which is `program` if it is one command. */
function redirected<T>(walk: Walk, redirects: readonly Redirect[], program: string, scope: Scope, read: () => T): T {
  const { flow, parts } = walk;
  const [first, downloads] = [parts.length, flow.downloads];
  const result = read();
  for (const redirect of flow.downloads > downloads ? redirects : [])
    if (redirect.type === "write") flow.saved.add(nameOfFile(redirect.target));
  const classes = redirectClasses(walk, redirects, program, scope);
  if (Object.keys(classes).length === 0) return result;
  const part =
    parts.slice(first).find((one) => one.type === "command") ?? addCommandPart(walk, [], [literalWord(":")], [], scope);
  Object.assign(part.classes, classes);
  return result;
}

function walkAssignment(walk: Walk, { name, word, isNumber, values }: Assignment, scope: Scope): void {
  if (holdsOutput(walk.flow, word)) walk.flow.outputs.set(name, word.text.slice(name.length + 1));
  else walk.flow.outputs.delete(name);
  setVariable(walk.variables, name, isNumber, values && valuesAssigned(values, surroundingsOf(walk, scope)));
  if (name === "GLOBIGNORE") walk.unusual ??= "comes after GLOBIGNORE, which changes how it is read";
  const hazards = subscriptHazards(word.text);
  if (hazards.length === 0 && !STEERING_VARIABLE.test(name)) return;
  const part = addCommandPart(walk, [word], [], [spell([word], [])], scope);
  for (const hazard of hazards) heed(walk, part, hazard, scope);
  // Where `cd` and `~` lead is no longer what the line says.
  if (/^(CDPATH|cdpath|HOME)$/.test(name))
    heed(walk, part, { type: "doubt", why: `it sets ${name}, so later paths cannot be followed` }, scope);
}

function walkCommand(
  walk: Walk,
  node: Command,
  scope: Scope,
  { timed, input }: Pick<Written, "timed" | "input"> = {},
): Ran {
  const { downloads } = walk.flow;
  if (node.expansions.length > 0) perhaps(walk.variables, () => walkAll(walk, node.expansions, scope));
  const isSubstituted = walk.flow.downloads > downloads;
  walk.flow.isSubstituted ||= isSubstituted;
  const redirect = node.redirects.findLast(({ isStdin }) => isStdin);
  const stdin = redirect?.type === "text" ? redirect.body : undefined;
  const prefix = node.prefix.map(({ word }) => word);
  // The shell expands a target before the command can set a variable in it.
  const targets = (): void => walkRedirects(walk, node.redirects, scope);
  const setsVariables = node.words.length === 0 || prefix.length > 0;
  if (setsVariables) targets();
  if (node.words.length === 0) for (const assignment of node.prefix) walkAssignment(walk, assignment, scope);
  const written = { prefix, words: node.words, stdin, timed, input: redirect ? {} : input };
  const fed = redirect ? { ...scope, feed: feedOf(walk, redirect, isSubstituted) } : scope;
  const ran: Ran = redirected(walk, node.redirects, programName(node.words[0]?.text ?? ""), scope, () =>
    node.words.length > 0 ? readCommand(walk, written, fed) : stay(scope.directory),
  );
  if (!setsVariables) targets();
  if (node.redirects.length > 0) walk.texts.push(() => [node.source]);
  // Error messages in the pipe would be taken for paths.
  return node.redirects.some(({ type }) => type === "stream") ? { ...ran, prints: undefined } : ran;
}

/** A second round starts with what the first has changed, so it is walked again if that was known before. */
function walkLoop(walk: Walk, node: Block, scope: Scope): Directories {
  const { variables } = walk;
  const [firstTarget, changes, known] = [
    walk.relativeTargets.length,
    walk.directoryChanges,
    new Set(variables.known.keys()),
  ];
  let end = scope.directory;
  const changed = perhaps(variables, () => {
    end = walkAll(walk, node.items, scope).any;
  });
  const stale = [...changed].filter((name) => known.has(name));
  const moves = String(candidatesOf(end)) !== String(candidatesOf(scope.directory));
  for (const name of stale) variables.known.delete(name);
  if (moves) end = anywhere(end);
  if (moves || stale.length > 0) perhaps(variables, () => walkAll(walk, node.items, { ...scope, directory: end }));
  if (walk.directoryChanges > changes)
    for (const target of walk.relativeTargets.slice(firstTarget)) target.doubts.push(UNSURE_DIRECTORY);
  return stay(walk.directoryChanges > changes ? unsure(end) : end);
}

function walkBlock(walk: Walk, node: Block, scope: Scope): Directories {
  if (node.kind === "subshell") return apart(walk, scope, () => walkAll(walk, node.items, scope));
  if (node.kind === "loop") return walkLoop(walk, node, scope);
  if (node.kind === "function") {
    if (isReliedOn(node.name ?? "")) heed(walk, walk.line, { type: "doubt", why: `it redefines ${node.name}` }, scope);
    walk.unusual ??= recordOf(node.name ?? "") && `comes after a function named ${node.name}`;
    const first = walk.parts.length;
    const end = readDeferred(walk, scope, (within) => walkAll(walk, node.items, within));
    const calls = walk.parts
      .slice(first)
      .filter((part): part is CommandPart => part.type === "command" && part.main.words[0]?.text === node.name);
    if (calls.length > 1 && calls.length === commandsIn(node.items).length)
      for (const { classes } of calls) classes["@destructive"] = "starts copies of itself without end";
    return end;
  }
  const changes = walk.directoryChanges;
  let end = scope.directory;
  walkRedirects(walk, node.redirects ?? [], scope);
  perhaps(walk.variables, () => {
    end = redirected(walk, node.redirects ?? [], "{", scope, () => walkAll(walk, node.items, scope)).any;
  });
  return stay(walk.directoryChanges > changes ? unsure(end) : end);
}

/** Each run of neighbouring stages, in its own words and in its barest. */
function pipelineTexts(stages: Part[][]): string[] {
  const commands = stages.map((parts) => parts.filter((part) => part.type === "command"));
  const own = commands.map((parts) => parts.findLast((part) => part.outer === parts.at(0)?.outer));
  const renderings = [
    own.map((part) => part?.subject ?? ""),
    commands.map((parts) => parts.at(-1)?.others.at(-1)?.text ?? ""),
  ];
  return flatMap(renderings, (texts) => [
    texts.join(" | "),
    ...flatMap(texts, (_, start) =>
      Array.from({ length: MAX_PIPELINE_SPAN - 1 }, (_, extra) => texts.slice(start, start + extra + 2).join(" | ")),
    ),
  ]);
}

function walkPipeline(walk: Walk, node: Pipeline, scope: Scope): Directories {
  const stages: Part[][] = [];
  const { flow } = walk;
  const { downloads } = flow;
  const walkStage = (stage: ShellNode, input?: Written["input"]): Ran => {
    const first = walk.parts.length;
    const feed = input ? { text: flow.printed, isData: true, isDownloaded: flow.downloads > downloads } : scope.feed;
    flow.printed = "";
    const ran =
      stage.type === "command"
        ? walkCommand(walk, stage, { ...scope, feed }, { timed: node.timed && !input, input })
        : walkNode(walk, stage, { ...scope, feed });
    stages.push(walk.parts.slice(first));
    return ran;
  };
  const [only] = node.stages;
  if (only && node.stages.length === 1 && !node.negated) return walkStage(only);
  walk.texts.push(() => [node.source, ...pipelineTexts(stages)]);
  let last: Ran | undefined;
  const { any } = apart(walk, scope, () => {
    for (const stage of node.stages) {
      perhaps(walk.variables, () => {
        last = walkStage(stage, last && { paths: node.source.includes("|&") ? undefined : last.prints });
      });
    }
  });
  // zsh runs the last stage in this very shell.
  return stay(any.sure || !last ? any : unsure(either(last.any, any)));
}

function walkChain(walk: Walk, node: Chain, scope: Scope): Directories {
  walk.texts.push(() => [node.source]);
  const [first, ...rest] = node.steps;
  const isAllAnd = node.operators.every((operator) => operator === "&&");
  const sureFrom = isAllAnd ? (scope.sureFrom ?? walk.flow.switches.length) : undefined;
  let end = first ? walkNode(walk, first, scope) : stay(scope.directory);
  const walkStep = (step: ShellNode, index: number): void => {
    const isAnd = node.operators[index] === "&&";
    const after = walkNode(walk, step, { ...scope, sureFrom, directory: isAnd ? end.success : end.any });
    end = { success: isAnd ? after.success : either(end.success, after.success), any: either(end.any, after.any) };
  };
  // Along `&&` alone, a step runs only after all those before it.
  if (isAllAnd) perhaps(walk.variables, () => rest.forEach(walkStep));
  else for (const [index, step] of rest.entries()) perhaps(walk.variables, () => walkStep(step, index));
  return end;
}

function walkNode(walk: Walk, node: ShellNode, scope: Scope): Directories {
  spend(walk.budget, COSTS.node);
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
    case "doubt":
      heed(walk, walk.line, node, scope);
      return stay(scope.directory);
    case "evaluation":
      for (const hazard of subscriptHazards(/['\\]/.test(node.text) ? node.text.replaceAll("'", "") : ""))
        heed(walk, walk.line, hazard, scope);
      walk.lastly.push(() => {
        if (node.sources.every((name) => holdsNumber(walk.variables, name))) return;
        heed(
          walk,
          walk.line,
          { type: "doubt", why: `bash evaluates the computed text in ${shorten(node.text, 40)}, which can run code` },
          scope,
        );
      });
      return stay(scope.directory);
  }
}

/** Whether the work was done within the budget. */
function fitsBudget(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof OutOfBudget) return false;
    throw error;
  }
}

/** Each command alone, so that padding hides no deny. What it sets, and where it leads, is taken as the likeliest. */
function skim(walk: Walk, nodes: readonly ShellNode[], scope: Scope): void {
  const { skimmed } = walk;
  let { directory } = scope;
  for (const command of commandsIn(nodes)) {
    const { length } = command.source;
    // Each of a hundred nested commands holds nearly the whole line again, so the long ones share one allowance.
    if (length > SHORT_COMMAND && length > skimmed.room) continue;
    const key = `${directory.path}\0${command.source}`;
    if (skimmed.seen.has(key) || directory.path.length > MAX_PATH_LENGTH) continue;
    skimmed.seen.add(key);
    if (length > SHORT_COMMAND) skimmed.room -= length;
    walk.budget = budgetForCommand(command.source);
    fitsBudget(() => {
      const { success } = walkCommand(walk, { ...command, expansions: [] }, { ...scope, directory });
      // The `cd` may have been in a subshell.
      if (success.path !== directory.path) directory = { ...either(scope.directory, success), path: success.path };
    });
  }
  walk.budget = { steps: 0, reserve: 0 };
}

function readScript(walk: Walk, text: string, scope: Scope): Directories {
  spend(walk.budget, COSTS.parsedCharacter * text.length);
  const { nodes, problem, reread } = parseScript(text, scope.depth);
  if (problem && (!scope.runs || problem === TOO_DEEP)) markUnparsed(walk.line, problem);
  walk.texts.push(() => [text]);
  let end = stay(anywhere(scope.directory));
  const isWhole = fitsBudget(() => {
    spend(walk.budget, reread);
    end = walkAll(walk, nodes, scope);
  });
  if (isWhole) return end;
  markUnparsed(walk.line, TOO_MUCH_WORK);
  const onlyWraps = scope.depth > 1 && commandsIn(nodes).length === 1;
  if (!onlyWraps) skim(walk, nodes, scope);
  return end;
}

function markUnparsed(line: LinePart, problem: string): void {
  line.unparsed = true;
  line.doubts.push(problem);
}

export function partsOfLine(
  { script, doubt, shell, branch }: Extract<Operation, { type: "command" }>,
  site: Site,
  start: Directory,
  isAside = false,
): Part[] {
  const texts: Walk["texts"] = [];
  const allTexts = (): string[] => [...new Set(flatMap(texts, (make) => make()))];
  const line: LinePart = {
    type: "line",
    subject: script,
    doubts: doubt ? [doubt] : [],
    unparsed: false,
    texts: allTexts,
    end: stay(anywhere(start)),
  };
  const walk: Walk = {
    site,
    line,
    texts,
    parts: [],
    variables: noVariables(),
    flow: noFlow(),
    start: { path: start.path, branch },
    secret: script.includes("$") ? secretExpandedIn(script) : undefined,
    relativeTargets: [],
    directoryChanges: 0,
    lastly: [],
    skimmed: { seen: new Set(), room: 3 * script.length },
    budget: isAside ? budgetForCommand(script) : budgetForLine(script),
    readScript: (text, scope) => readScript(walk, text, scope),
    readAside: (text, { directory }) =>
      isAside
        ? []
        : partsOfLine(
            { type: "command", script: text },
            { ...site, access: undefined, resolve: undefined },
            directory,
            true,
          ).filter((part) => part.type === "command"),
  };
  if (Buffer.byteLength(script) > SHELL_LIMITS.bytes)
    markUnparsed(line, `it is over the limit of ${SHELL_LIMITS.bytes / 1024} KB`);
  if (script.includes("\0")) markUnparsed(line, "it holds a NUL character");
  const isWhole = fitsBudget(() => {
    const text = script.slice(0, SHELL_LIMITS.bytes).replace(/\0/g, "");
    const scope = scopeAt(start);
    line.end = shell ? readForeign(walk, text, shell, scope) : walk.readScript(text, scope);
    for (const check of walk.lastly) check();
    for (const name of ZSH_PROGRAM_VARIABLES.filter((one) => walk.variables.set.has(one)))
      line.doubts.push(`it sets ${name}, which zsh runs as a program`);
  });
  if (!isWhole) markUnparsed(line, TOO_MUCH_WORK);
  return [...walk.parts, line];
}

// Turns unbash's syntax tree into ours. Any node not named here is searched for the nodes within it, so syntax that
// this file has never heard of cannot hide a command.

import type * as Unbash from "unbash";
import { describeError } from "../../../base/errors.ts";
import { flatMap } from "../../../base/flat-map.ts";
import { lazyPackage } from "../../../base/lazy.ts";
import { HOLE, literalWord, OPAQUE, type Word } from "../../../programs/_words.ts";
import { ARITHMETIC_TEST, evaluationOf, readArithmetic } from "../arithmetic.ts";
import { type Assignment, type Block, type ParsedScript, SHELL_LIMITS, type ShellNode, TOO_DEEP } from "../tree.ts";
import { toRedirects } from "./redirects.ts";
import { assignmentWord, catLiteral, isNumber, toWord } from "./words.ts";
import { zshDoubts } from "./zsh.ts";

const unbash = lazyPackage<typeof Unbash>("unbash");

const MAX_OPEN = SHELL_LIMITS.depth + 20;
/** A long sum is a deep tree too. */
const MAX_NESTING = 10 * SHELL_LIMITS.depth;
const NEXT_IS_BRACKET = /(?:[ \t]|\\\n)*\(/y;
const mostRereadOf = (source: string): number => 40_000 + 4 * source.length;

interface Conversion {
  /** The text that positions refer to. */
  source: string;
  /** Of scripts and groups, and of nodes of any type. */
  depth: number;
  nesting: { levels: number };
  problems: string[];
  reread: { left: number };
}

function children(node: Unbash.SyntaxNode): Unbash.SyntaxNode[] {
  const found: Unbash.SyntaxNode[] = [];
  unbash().forEachChild(node, (child) => found.push(child));
  return found;
}

const within = (node: Unbash.SyntaxNode, conversion: Conversion): ShellNode[] =>
  flatMap(children(node), (child) => convert(child, conversion));
const sourceOf = (node: { pos: number; end: number }, conversion: Conversion): string =>
  conversion.source.slice(node.pos, node.end);
const block = (kind: Block["kind"], items: ShellNode[]): Block => ({ type: "block", kind, items });

function single(node: Unbash.SyntaxNode, conversion: Conversion): ShellNode {
  const nodes = convert(node, conversion);
  return nodes.length === 1 && nodes[0] ? nodes[0] : block("list", nodes);
}

function fail(conversion: Conversion, problem: string): ShellNode[] {
  conversion.problems.push(problem);
  return [];
}

function deeper(node: Unbash.SyntaxNode, conversion: Conversion): ShellNode[] {
  if (conversion.depth >= SHELL_LIMITS.depth) return fail(conversion, TOO_DEEP);
  return within(node, { ...conversion, depth: conversion.depth + 1 });
}

function setting(name: string, isNumber: boolean, value = "…"): Assignment {
  const word = { ...literalWord(`${name}=${value}`), template: `${name}=${HOLE}`, computed: true };
  return { type: "assignment", name, word, isNumber };
}

function toAssignment(node: Unbash.Assignment): Assignment {
  return {
    type: "assignment",
    name: node.name,
    word: assignmentWord(node),
    isNumber: node.value.type === "Word" && isNumber(node.value),
    values: node.value.type === "Word" && !node.append && !node.index ? [toWord(node.value, true)] : undefined,
  };
}

/** unbash skips a stray "(" in silence, so the text between a command's words is checked. */
function hasStrayText(pieces: Unbash.SyntaxNode[], commandEnd: number, { source }: Conversion): boolean {
  let end: number | undefined;
  for (const piece of pieces) {
    const gap = source.slice(end ?? piece.pos, piece.pos);
    if (gap !== " " && gap.replaceAll("\\\n", "").trim() !== "") return true;
    end = piece.end;
  }
  NEXT_IS_BRACKET.lastIndex = end ?? commandEnd;
  return NEXT_IS_BRACKET.test(source);
}

function convertCommand(node: Unbash.Command, conversion: Conversion): ShellNode {
  const pieces = children(node);
  if (node.redirects.length > 0) pieces.sort((a, b) => a.pos - b.pos);
  if (hasStrayText(pieces, node.end, conversion))
    fail(conversion, "it does not parse: stray text between the words of a command");
  const operands = node.args.map((argument) =>
    argument.type === "Word" ? toWord(argument) : assignmentWord(argument),
  );
  return {
    type: "command",
    source: sourceOf(node, conversion),
    prefix: node.prefix.filter((item) => item.type === "Assignment").map(toAssignment),
    words: node.name ? [toWord(node.name), ...operands] : operands,
    redirects: flatMap(node.redirects, toRedirects),
    expansions: flatMap(pieces, (piece) => convert(piece, conversion)),
  };
}

/** `[[ … ]]` is judged as a command of that name. */
function convertTest(node: Unbash.TestCommand, conversion: Conversion): ShellNode {
  const wordsOf = (child: Unbash.SyntaxNode): Word[] => {
    if (child.type === "Word") return [toWord(child, true)];
    const operator = "operator" in child ? [literalWord(child.operator)] : [];
    const operands = children(child).map(wordsOf);
    return child.type === "TestUnary"
      ? [...operator, ...operands.flat()]
      : flatMap(operands, (side, index) => (index ? [...operator, ...side] : side));
  };
  const words = [literalWord("[["), ...wordsOf(node.expression), literalWord("]]")];
  return {
    type: "command",
    source: sourceOf(node, conversion),
    prefix: [],
    words,
    redirects: [],
    expansions: within(node, conversion),
  };
}

function convertParameter(node: Unbash.ParameterExpansionPart, conversion: Conversion): ShellNode[] {
  const { index, operation, prefix, parameter, text } = node;
  const isWholeArray = index?.text === "@" || index?.text === "*";
  const offsets = operation?.type === "Slice" ? [operation.offset, operation.length] : [];
  const evaluated = [isWholeArray ? undefined : index, ...offsets].flatMap((word) =>
    word ? readArithmetic(word.text) : [],
  );
  const isIndirect = prefix === "!" && !isWholeArray && operation?.type !== "Names";
  const runsValue =
    operation?.type === "Unknown" || (operation?.type === "Transform" && operation.operand.value === "P");
  if (isIndirect || runsValue) evaluated.push({ type: "evaluation", text, sources: [OPAQUE] });
  if (operation?.type === "Default" && operation.operator.endsWith("=")) {
    evaluated.push(setting(parameter, false, operation.operand.value));
  }
  return [...evaluated, ...within(node, conversion)];
}

function convertSubstitution(
  node: { text: string; script: Unbash.ParsedScript | undefined },
  conversion: Conversion,
): ShellNode[] {
  // unbash reads a substitution's text again at each level of nesting.
  conversion.reread.left -= node.text.length;
  const script = conversion.reread.left < 0 ? undefined : node.script;
  return script ? [block("subshell", convert(script, conversion))] : fail(conversion, TOO_DEEP);
}

function checkScript(node: Unbash.ParsedScript, conversion: Conversion): Conversion {
  const [error] = node.errors ?? [];
  if (error) fail(conversion, `it does not parse: ${error.message}`);
  return { ...conversion, source: node.source ?? conversion.source };
}

function convert(node: Unbash.SyntaxNode, conversion: Conversion): ShellNode[] {
  const { nesting } = conversion;
  const nodes = ++nesting.levels > MAX_NESTING ? fail(conversion, TOO_DEEP) : convertNode(node, conversion);
  nesting.levels--;
  const doubts = zshDoubts(node);
  return doubts.length > 0 ? [...doubts, ...nodes] : nodes;
}

function convertNode(node: Unbash.SyntaxNode, conversion: Conversion): ShellNode[] {
  switch (node.type) {
    case "Word":
      return node.parts ? within(node, conversion) : [];
    case "Script":
      return deeper(node, checkScript(node, conversion));
    case "CompoundList":
      return [block("list", deeper(node, conversion))];
    case "Statement":
      return node.background ? [block("subshell", within(node, conversion))] : within(node, conversion);
    case "Command":
      return [convertCommand(node, conversion)];
    case "TestCommand":
      return [convertTest(node, conversion)];
    case "Pipeline": {
      const has = (type: string): boolean => node.prefixes.some((prefix) => prefix.type === type);
      const stages = node.commands.map((stage) => single(stage, conversion));
      return [
        { type: "pipeline", source: sourceOf(node, conversion), stages, timed: has("Time"), negated: has("Negation") },
      ];
    }
    case "AndOr": {
      const steps = node.commands.map((step) => single(step, conversion));
      return [{ type: "chain", source: sourceOf(node, conversion), steps, operators: node.operators }];
    }
    case "Redirected":
      return [{ ...block("list", within(node, conversion)), redirects: flatMap(node.redirects, toRedirects) }];
    case "Subshell":
      return [block("subshell", within(node, conversion))];
    case "Coproc":
      return [...(node.name ? [setting(node.name.value, true)] : []), block("subshell", within(node, conversion))];
    case "BraceGroup":
    case "If":
    case "Case":
      return [block("list", within(node, conversion))];
    case "While":
      return [block("loop", within(node, conversion))];
    case "For":
    case "Select": {
      const values = node.wordlist?.map((word) => word.value).join(" ");
      const variable = setting(node.name.value, node.wordlist?.every(isNumber) ?? false, values);
      const listed = node.type === "For" ? node.wordlist?.map((word) => toWord(word)) : undefined;
      return [block("loop", [{ ...variable, values: listed }, ...within(node, conversion)])];
    }
    case "ArithmeticFor": {
      const clauses = [node.initialize, node.test, node.update].flatMap((clause) =>
        clause ? readArithmetic(sourceOf(clause, conversion)) : [],
      );
      return [...clauses, block("loop", within(node, conversion))];
    }
    case "Function":
      return [{ ...block("function", within(node, conversion)), name: node.name.value }];
    case "ArithmeticCommand":
      return [...readArithmetic(node.body), ...within(node, conversion)];
    case "ArithmeticExpansion":
      return [...readArithmetic(node.text.replace(/^\$\[(.*)\]$/s, "$1")), ...within(node, conversion)];
    case "TestBinary": {
      const operands = ARITHMETIC_TEST.test(node.operator) ? [node.left, node.right] : [];
      return [...flatMap(operands, (word) => readArithmetic(word.text)), ...within(node, conversion)];
    }
    case "Assignment":
      return [...(node.index ? readArithmetic(node.index.text) : []), ...within(node, conversion)];
    case "ArrayValue": {
      const subscripts = flatMap(node.elements, ({ text }) => /^\[(.*)\]\+?=/s.exec(text)?.[1] ?? []);
      return [...subscripts.map(evaluationOf), ...within(node, conversion)];
    }
    case "ParameterExpansion":
      return convertParameter(node, conversion);
    case "FileDescriptorVariable":
      return [setting(node.name, true), ...(node.name.includes("[") ? [evaluationOf(node.name)] : [])];

    case "CommandExpansion":
      return catLiteral(node) === undefined ? convertSubstitution(node, conversion) : [];
    case "ArithmeticCommandExpansion":
    case "ProcessSubstitution":
      return convertSubstitution(node, conversion);
    case "HereDoc":
      if (!node.closing) fail(conversion, "it does not parse: a here-document is not closed");
      return within(node, conversion);
    default:
      return within(node, conversion);
  }
}

/** Thousands of open substitutions take unbash many seconds, so the text is cut a little past the limit, quoted or not. */
function beforeRunawayNesting(text: string): string {
  let open = 0;
  for (const { 0: bracket, index } of text.length > MAX_OPEN ? text.matchAll(/[$<>]\(|\)/g) : []) {
    open = bracket === ")" ? Math.max(0, open - 1) : open + 1;
    if (open > MAX_OPEN) return text.slice(0, index);
  }
  return text;
}

export function parseScript(text: string, depth: number): ParsedScript {
  const source = beforeRunawayNesting(text);
  const problems = source === text ? [] : [TOO_DEEP];
  const conversion: Conversion = {
    source,
    depth,
    problems,
    nesting: { levels: 0 },
    reread: { left: mostRereadOf(source) },
  };
  // A fault in the parser costs only its own statement: a denied command beside it is still seen.
  const guarded = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      conversion.nesting.levels = 0;
      problems.push(`it does not parse: ${describeError(error)}`);
      return [];
    }
  };
  const statements = guarded(() => {
    const script = unbash().parse(source);
    checkScript(script, conversion);
    return [...script.commands];
  });
  const nodes = flatMap(statements, (statement) => guarded(() => convert(statement, conversion)));
  return { nodes, problem: problems[0], reread: mostRereadOf(source) - Math.max(0, conversion.reread.left) };
}

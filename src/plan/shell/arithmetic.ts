import { literalWord, OPAQUE } from "../../programs/_words.ts";
import type { Evaluation, ShellNode } from "./tree.ts";

/** The operators of `test` that compare numbers. */
export const ARITHMETIC_TEST = /^-(eq|ne|lt|le|gt|ge)$/;

const ALWAYS_NUMBERS = /\$\{#\w+(?:\[[@*]\])?\}|\$[?#$!]/g;
const VARIABLE = /(?<![\w#])[A-Za-z_]\w*/g;
const ASSIGNED = /(?<![\w#])([A-Za-z_]\w*)\s*=(?!=)/g;

/** Bash evaluates a variable's value as more arithmetic, and runs any `a[$(command)]` that it finds there. */
export function evaluationOf(text: string): Evaluation {
  const plain = text
    .replace(ALWAYS_NUMBERS, "0")
    .replaceAll("$((", "((")
    .replace(/\$\{(\w+)\}/g, "$$$1");
  const isOpaque = /[`'\\[]|\$(?![A-Za-z_])/.test(plain);
  return { type: "evaluation", text, sources: isOpaque ? [OPAQUE] : (plain.match(VARIABLE) ?? []) };
}

export function readArithmetic(text: string): ShellNode[] {
  const assignments = Array.from(text.matchAll(ASSIGNED), ([, name = ""]): ShellNode => {
    return { type: "assignment", name, word: literalWord(`${name}=0`), isNumber: true };
  });
  return [...assignments, evaluationOf(text)];
}

// Joins what a call's reports say into one output. Agents send pieces, all so far, or a shorter copy at the end.

import type { CallResult } from "../../model/event.ts";
import type { CallItem } from "./items.ts";

const LONGEST_OUTPUT = 64 * 1024;

function replace(item: CallItem, text: string): void {
  item.output = text.slice(0, LONGEST_OUTPUT);
  item.omitted = text.length - item.output.length || undefined;
}

function append(item: CallItem, text: string): void {
  const kept = text.slice(0, LONGEST_OUTPUT - item.output.length);
  item.output += kept;
  item.omitted = (item.omitted ?? 0) + text.length - kept.length || undefined;
}

/** The lines of `text` that `other` lacks. The last may have been cut short, so a part of a line will do for it. */
function linesMissing(text: string, other: string): string[] {
  const known = new Set(other.split("\n").map((line) => line.trim()));
  const lines = text.trimEnd().split("\n");
  const isKnown = (line: string, index: number): boolean =>
    line === "" || known.has(line) || (index === lines.length - 1 && other.includes(line));
  return lines.filter((line, index) => !isKnown(line.trim(), index));
}

/** No line is lost, whether the last report is the whole output, a shorter copy or something else. */
function addLast(item: CallItem, { output, isShortened }: CallResult): void {
  const added = linesMissing(output, item.output);
  if (added.length === 0 && output.length <= item.output.length) return;
  if (linesMissing(item.output, output).length === 0) {
    replace(item, output);
    item.isShortened = isShortened || undefined;
  } else if (added.length > 0) append(item, `${item.output.endsWith("\n") ? "" : "\n"}${added.join("\n")}`);
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}_][\p{L}\p{N}_]*|\p{N}{5,}/gu) ?? [];

/** Mostly a raw result is the output again, laid out in another way or with line numbers. */
function addsTo({ output, omitted }: CallItem, rawOutput: string): boolean {
  const shown = new Set(wordsIn(output));
  // Two layouts are not cut at the same word.
  const compared = omitted ? wordsIn(rawOutput.slice(0, LONGEST_OUTPUT / 2)).slice(0, -1) : wordsIn(rawOutput);
  return output === "" || compared.some((word) => !shown.has(word));
}

/** `isLast` is for the report that ends the call. `appends` says that every earlier one is a piece. */
export function addResult(item: CallItem, result: CallResult, isLast: boolean, appends = false): void {
  const { output, rawOutput, exitCode, isPiece } = result;
  item.exitCode = exitCode ?? item.exitCode;
  if (isPiece) append(item, output);
  else if (isLast) addLast(item, result);
  else if (!appends && output.startsWith(item.output)) replace(item, output);
  else append(item, output);
  if (!rawOutput || !addsTo(item, rawOutput)) return;
  item.rawOutput = rawOutput.slice(0, LONGEST_OUTPUT);
  item.rawOmitted = rawOutput.length - item.rawOutput.length || undefined;
}

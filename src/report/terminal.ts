import { Chalk, type ChalkInstance } from "chalk";
import { printable, shorten } from "../base/text.ts";
import type { RuleReference } from "../model/verdict.ts";
import { nameRule } from "../policy/rules.ts";

function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR === undefined
    ? Boolean(process.stdout.isTTY) && TERM !== "dumb"
    : !/^(0|false)$/.test(FORCE_COLOR);
}

export const style: ChalkInstance = new Chalk({ level: wantsColour() ? 1 : 0 });

const VERDICT_STYLES = new Map([
  ["allow", style.green],
  ["pass", style.cyan],
  ["ask", style.yellow],
  ["deny", style.red],
]);
const DOUBLE_WIDTH =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\p{Emoji_Presentation}]/gu;

export const paintVerdict = (verdict: string, text = verdict): string => VERDICT_STYLES.get(verdict)?.(text) ?? text;

function widthOf(text: string): number {
  return [...text.replace(/\p{M}/gu, "").replace(DOUBLE_WIDTH, "  ")].length;
}

/** Cells are plain text, made printable here, so that nothing recorded can reach the terminal as a control code. */
export type Cell = string | { text: string; paint(text: string): string };

export const verdictCell = (verdict: string): Cell => ({ text: verdict, paint: (text) => paintVerdict(verdict, text) });
export const dimCell = (text: string): Cell => ({ text, paint: style.dim });

export function table(rows: readonly Cell[][], indent = ""): string[] {
  const texts = rows.map((row) => row.map((cell) => printable(typeof cell === "string" ? cell : cell.text)));
  const widths: number[] = [];
  for (const row of texts)
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(text));
  return rows.map((row, index) => {
    const cells = row.map((cell, column) => {
      const text = texts[index]?.[column] ?? "";
      return (
        (typeof cell === "string" || text === "" ? text : cell.paint(text)) +
        " ".repeat((widths[column] ?? 0) - widthOf(text))
      );
    });
    return (indent + cells.join("  ")).trimEnd();
  });
}

/** A command stands alone; any other call has its category before it. */
export function callText(
  { category, subject }: { category: string; subject: string },
  length = Number.POSITIVE_INFINITY,
): string {
  return shorten(printable(category === "bash" ? subject : `${category} ${subject}`), length);
}

export function ruleText(rule: RuleReference): string {
  return nameRule({ key: rule.category, pattern: rule.pattern });
}

export const rulePlace = ({ file, line }: RuleReference): string => `${file}:${line}`;

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

export const paragraphs = (...blocks: (readonly string[])[]): string =>
  `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;

import { codeFence, printable, shorten } from "../base/text.ts";
import type { RuleReference } from "../model/verdict.ts";
import { ruleText } from "./terminal.ts";

const LONGEST_CELL = 300;
/** A pull request comment holds 65,536 characters. */
const MOST_ROWS = 100;

/** Inside a code span nothing is markup, a mention or a link. */
export function code(text: string): string {
  const plain = shorten(printable(text), LONGEST_CELL);
  const fence = codeFence(plain);
  return plain.trim() === "" ? "" : /^[` ]|[` ]$/.test(plain) ? `${fence} ${plain} ${fence}` : fence + plain + fence;
}

export const ruleCode = (rule: RuleReference | null): string =>
  rule ? `${code(ruleText(rule))}, line ${rule.line}` : "none";

/** Cells are Markdown already. A bar ends a cell even inside a code span, unless it is escaped. */
export function markdownTable(header: string[], rows: readonly string[][]): string[] {
  if (rows.length === 0) return [];
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/(\\*)\|/g, "$1$1\\|")).join(" | ")} |`;
  const rest =
    rows.length > MOST_ROWS ? ["", `And ${rows.length - MOST_ROWS} more; \`--format json\` has them all.`] : [];
  return [line(header), line(header.map(() => "---")), ...rows.slice(0, MOST_ROWS).map(line), ...rest];
}

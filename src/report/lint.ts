import type { LintMessage } from "../authoring/lint.ts";
import { count, printable } from "../base/text.ts";
import { paragraphs, style } from "./terminal.ts";

export function lintText(findings: readonly LintMessage[]): string {
  const dead = findings.filter(({ code }) => code === "dead-rule").length;
  const lines = findings.map(({ file, line, code, message }) => {
    const label = code === "dead-rule" ? style.red("error") : style.yellow("warning");
    return `${printable(file)}:${line}: ${label}: ${printable(message)} ${style.dim(`[${code}]`)}`;
  });
  return paragraphs(lines, [`${count(dead, "dead rule")}, ${count(findings.length - dead, "warning")}`]);
}

import type { ExplainedPart, Explanation, PassedOver } from "../authoring/explain.ts";
import { printable } from "../base/text.ts";
import { callText, paintVerdict, paragraphs, rulePlace, ruleText, style } from "./terminal.ts";

const INDENT = " ".repeat(9);

function passedOverLine({ rule, action, why }: PassedOver): string {
  return INDENT + style.dim(printable(`not ${ruleText(rule)}: ${action} (${rulePlace(rule)}): ${why}`));
}

function partLines(part: ExplainedPart): string[] {
  return [
    `  ${paintVerdict(part.verdict, part.verdict.padEnd(5))}  ${style.bold(callText(part, 200))}`,
    INDENT + printable(part.reason),
    ...part.passedOver.map(passedOverLine),
  ];
}

export function explainText(explanation: Explanation): string {
  const { verdict, parts, passedOver } = explanation;
  return paragraphs(
    [`${style.bold(paintVerdict(verdict))}: ${callText(explanation, 200)}`],
    parts.flatMap(partLines),
    passedOver.map((other) => `  ${passedOverLine(other).trimStart()}`),
  );
}

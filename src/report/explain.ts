import type { CommandEffects, ExplainedPart, Explanation, PassedOver } from "../authoring/explain.ts";
import { printable, shorten } from "../base/text.ts";
import { callText, paintVerdict, paragraphs, rulePlace, ruleText, style } from "./terminal.ts";

const INDENT = " ".repeat(9);

function passedOverLine({ rule, action, why }: PassedOver): string {
  return INDENT + style.dim(printable(`not ${ruleText(rule)}: ${action} (${rulePlace(rule)}): ${why}`));
}

const MOST_NAMED = 6;

function effectLines({ readOnly, whyNotReadOnly, classes, ...effects }: CommandEffects): string[] {
  const named = (names: string[]): string =>
    names
      .slice(0, MOST_NAMED)
      .map((name) => shorten(name, 100))
      .join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");
  const uses = Object.entries(effects).flatMap(([verb, names]) => (names.length > 0 ? `${verb} ${named(names)}` : []));
  const inClasses = Object.entries(classes).map(([name, why]) => `in ${name}: ${shorten(why, 200)}`);
  return [...uses, readOnly ? "read-only" : `not read-only: ${shorten(whyNotReadOnly ?? "", 200)}`, ...inClasses].map(
    (line) => INDENT + style.dim(printable(line)),
  );
}

function partLines(part: ExplainedPart): string[] {
  return [
    `  ${paintVerdict(part.verdict, part.verdict.padEnd(5))}  ${style.bold(callText(part, 200))}`,
    INDENT + printable(part.reason),
    ...(part.effects ? effectLines(part.effects) : []),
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

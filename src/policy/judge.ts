import { describeError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import { describeCall } from "../model/call.ts";
import { categoryNamed } from "../model/categories.ts";
import type { Verdict } from "../model/verdict.ts";
import type { LinePart, Part } from "../plan/parts.ts";
import type { Plan } from "../plan/plan.ts";
import { spaceOperators } from "../plan/shell/operators.ts";
import { matchesExactly } from "./exact.ts";
import { atLeastAsk, byLastMatch, byRule, type Finding, strictest } from "./finding.ts";
import { BASH, judgeCommand } from "./judge-command.ts";
import { judgePath } from "./judge-path.ts";
import { explicitMatch, type LaneName, lastCatchAll, lastMatch, type Rulebook, rulebookFor } from "./rulebook.ts";
import type { Policy, Rule } from "./rules.ts";

export interface JudgedPart extends Finding {
  category: string;
  subject: string;
  /** Absent for a finding about the call as a whole. */
  part?: Part;
}

export interface Judgement {
  verdict: Verdict;
  rule?: Rule;
  reason: string;
  parts: JudgedPart[];
}

const NAMED_PARTS = 4;

export const TITLES: LaneName = { category: "title", only: "own-key" };

export function laneOfPart(part: Part, kind: string): LaneName {
  if (part.type === "path") return { category: part.category, tool: part.tool, kind: part.kind ?? kind };
  return part.type === "named" ? { category: part.category, kind } : BASH;
}

function judgeLine(book: Rulebook, line: LinePart): Finding | undefined {
  const operators = book.lane({ category: "bash", only: "operators" });
  const findings = (operators.entries.length > 0 ? line.texts() : []).map((text) => {
    const rule = lastMatch(operators, spaceOperators(text));
    return rule && byRule(rule);
  });
  const catchAll = line.unparsed ? lastCatchAll(book.lane(BASH)) : undefined;
  return strictest([
    ...findings,
    catchAll?.verdict === "deny" ? byRule(catchAll, "it cannot be read in full, and so is ") : undefined,
  ]);
}

function judgeByRules(book: Rulebook, part: Part, { call, context }: Plan): Finding | undefined {
  switch (part.type) {
    case "command":
      return judgeCommand(book, part, context);
    case "path":
      return judgePath(book, part, call.kind, context);
    case "line":
      return judgeLine(book, part);
    case "named": {
      const lane = book.lane(laneOfPart(part, call.kind));
      return byLastMatch(part.subject === "" ? lastCatchAll(lane) : lastMatch(lane, part.subject), part.category);
    }
  }
}

/** Whether the part can be what allows a call. A free command can only through a rule that names it. */
function hasSubstance(book: Rulebook, part: Part): boolean {
  if (!part.explicitOnly) return part.type !== "line";
  return part.type === "command" && explicitMatch(book.lane(BASH), part.main.text) !== undefined;
}

function judgeParts(book: Rulebook, plan: Plan): JudgedPart[] {
  const judged = plan.parts.flatMap((part): JudgedPart[] => {
    const [doubt] = part.doubts;
    const finding = strictest([judgeByRules(book, part, plan), doubt === undefined ? undefined : atLeastAsk(doubt)]);
    return finding
      ? [Object.assign(finding, { category: "category" in part ? part.category : "bash", subject: part.subject, part })]
      : [];
  });
  if (plan.parts.some((part) => hasSubstance(book, part))) return judged;
  const { category, subject } = describeCall(plan.call);
  return [...judged, { ...byLastMatch(lastCatchAll(book.lane(BASH)), "bash"), category, subject }];
}

/** Rules on the title, or on a tool name that no category stands for. Neither can allow. */
function judgeLabels(book: Rulebook, { call }: Plan): JudgedPart[] {
  const { title, tool } = call;
  const byTitle = lastMatch(book.lane(TITLES), title);
  const isOwnName = tool !== undefined && !tool.startsWith("mcp_") && !categoryNamed(tool);
  const byName = isOwnName
    ? lastMatch(book.lane({ category: tool, only: "named" }), describeCall(call).subject)
    : undefined;
  return [
    ...(byTitle ? [{ ...byRule(byTitle), category: "title", subject: title }] : []),
    ...(byName && byName.verdict !== "allow" ? [{ ...byRule(byName), category: "tool", subject: tool ?? "" }] : []),
  ];
}

function applyExactRules(book: Rulebook, plan: Plan, parts: JudgedPart[]): JudgedPart[] {
  const matching = book.exactRules.filter((rule) => matchesExactly(rule, plan));
  const denial = matching.find((rule) => rule.verdict === "deny");
  if (denial) return [{ ...byRule(denial), ...describeCall(plan.call) }, ...parts];
  const [allowance] = matching;
  return allowance
    ? parts.map((part) => (part.verdict === "ask" && !part.firm ? { ...part, ...byRule(allowance) } : part))
    : parts;
}

/** A call is stopped by one part, but allowed by all of them, and any of those rules may be the one at fault. */
function reasonFor(decisive: JudgedPart, parts: JudgedPart[]): string {
  const named = ({ subject, reason }: JudgedPart): string =>
    subject ? `\`${shorten(subject, 100)}\`: ${reason}` : reason;
  if (parts.length === 1) return decisive.reason;
  if (decisive.verdict !== "allow") return named(decisive);
  const byReason = [...new Map(parts.toReversed().map((part) => [part.reason, part])).values()].reverse();
  if (byReason.length === 1) return `every part is ${decisive.reason}`;
  const others = byReason.length - NAMED_PARTS;
  return byReason.slice(0, NAMED_PARTS).map(named).join("; ") + (others > 0 ? `; and ${others} more` : "");
}

function judgeWith(book: Rulebook, plan: Plan): Judgement {
  const earlier = book.earlier && judgeWith(book.earlier, plan);
  if (earlier?.verdict === "deny") return earlier;
  const parts = applyExactRules(book, plan, [...judgeParts(book, plan), ...judgeLabels(book, plan)]);
  const decisive = strictest(parts) as JudgedPart;
  return { verdict: decisive.verdict, rule: decisive.rule, reason: reasonFor(decisive, parts), parts };
}

/** The verdict of the call's strictest part. It never throws: what cannot be judged is not allowed. */
export function judge(policy: Policy, plan: Plan): Judgement {
  try {
    return judgeWith(rulebookFor(policy, plan.context), plan);
  } catch (error) {
    const finding = atLeastAsk(`acp-fx could not judge this call (${describeError(error)})`);
    return { verdict: "ask", reason: finding.reason, parts: [{ ...finding, ...describeCall(plan.call) }] };
  }
}

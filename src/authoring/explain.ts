import { describeCall } from "../model/call.ts";
import type { RuleReference, Verdict } from "../model/verdict.ts";
import { compilePattern, matches } from "../pattern/pattern.ts";
import type { Part } from "../plan/parts.ts";
import type { Plan } from "../plan/plan.ts";
import { type JudgedPart, judge, laneOfPart } from "../policy/judge.ts";
import { BASH, otherSpellings } from "../policy/judge-command.ts";
import { type Entry, entryMatches, lastMatch, type Rulebook, rulebookFor } from "../policy/rulebook.ts";
import { isExplicit, type Policy, type Rule, referTo, rulesOf } from "../policy/rules.ts";

/** A rule that seems to match, and why it did not decide. */
export interface PassedOver {
  rule: RuleReference;
  action: Verdict;
  why: string;
}

export interface ExplainedPart {
  category: string;
  subject: string;
  verdict: Verdict;
  rule: RuleReference | null;
  reason: string;
  passedOver: PassedOver[];
}

export interface Explanation extends ExplainedPart {
  parts: ExplainedPart[];
}

const passOver = (rule: Rule, why: string): PassedOver => ({ rule: referTo(rule), action: rule.verdict, why });

function whyNot(entry: Entry, judged: JudgedPart, part: Part, book: Rulebook, kind: string): string | undefined {
  const lane = book.lane(laneOfPart(part, kind));
  const subject = part.type === "command" ? part.main.text : judged.subject;
  const winner = lastMatch(lane, subject);
  if (entry.rule === winner)
    return isExplicit(winner) ? "it is the last match, but something stricter applies" : undefined;
  if (!isExplicit(entry.rule)) return undefined;
  if (entryMatches(entry, subject) && winner) {
    const isLater = book.rules.indexOf(winner) > book.rules.indexOf(entry.rule);
    return isLater
      ? `line ${winner.line} comes later, and the last match wins`
      : `a later file never lifts the deny in ${winner.file}`;
  }
  if (matches(entry.pattern, subject)) return "outside the workspace, only a pattern that starts with / or ~ can allow";
  const spelling =
    part.type === "command" ? otherSpellings(lane, part).find((text) => matches(entry.pattern, text)) : undefined;
  if (spelling === undefined) return undefined;
  const later = lastMatch(lane, spelling);
  if (entry.rule.verdict === "allow" || later === entry.rule)
    return `it matches only the spelling \`${spelling}\`, and another spelling can only make a verdict stricter`;
  return `it matches the spelling \`${spelling}\`, but line ${later?.line} comes later`;
}

function explainPart(judged: JudgedPart, book: Rulebook, kind: string): ExplainedPart {
  const { part, category, subject, verdict, rule, reason } = judged;
  const entries = part && part.type !== "line" ? book.lane(laneOfPart(part, kind)).entries : [];
  const passedOver = entries.flatMap((entry) => {
    const why = part && entry.rule !== rule ? whyNot(entry, judged, part, book, kind) : undefined;
    return why ? [passOver(entry.rule, why)] : [];
  });
  return { category, subject, verdict, rule: rule ? referTo(rule) : null, reason, passedOver };
}

/** Rules that match the call as written, and yet no part of it. */
function passedOverAsWhole(policy: Policy, book: Rulebook, { call }: Plan, parts: ExplainedPart[]): PassedOver[] {
  const { category, subject } = describeCall(call);
  const mentioned = new Set(
    parts
      .flatMap(({ rule, passedOver }) => [rule, ...passedOver.map((other) => other.rule)])
      .map((rule) => JSON.stringify(rule)),
  );
  const isNew = (rule: Rule): boolean => isExplicit(rule) && !mentioned.has(JSON.stringify(referTo(rule)));
  const seemsToMatch = (rule: Rule): boolean => matches(compilePattern(rule.pattern), subject);
  const here = book.lane(category === "bash" ? BASH : { category }).entries.map(({ rule }) => rule);
  const elsewhere = rulesOf(policy).filter((rule) => rule.key === category && !book.rules.includes(rule));
  const why =
    category === "bash"
      ? "it matches the line as written, but each part is judged alone, without its quotes"
      : "it matches the text as written, but not once that is normalised";
  return [
    ...here
      .filter(isNew)
      .filter(seemsToMatch)
      .map((rule) => passOver(rule, why)),
    ...elsewhere
      .filter(seemsToMatch)
      .map((rule) => passOver(rule, `it applies only in the workspace ${rule.workspace}`)),
  ];
}

export function explainCall(policy: Policy, plan: Plan): Explanation {
  const book = rulebookFor(policy, plan.context);
  const { verdict, rule, reason, parts: judged } = judge(policy, plan);
  const byPart = new Map(judged.map((finding) => [finding.part, finding]));
  const ordered = plan.parts.flatMap((part): JudgedPart[] => {
    const free = {
      verdict: "allow" as const,
      category: "category" in part ? part.category : "bash",
      subject: part.subject,
      reason: "free, as no explicit rule matches it",
    };
    return [byPart.get(part) ?? (part.type === "line" ? [] : free)].flat();
  });
  const parts = [...ordered, ...judged.filter(({ part }) => !part)].map((part) =>
    explainPart(part, book, plan.call.kind),
  );
  return {
    ...describeCall(plan.call),
    verdict,
    rule: rule ? referTo(rule) : null,
    reason,
    parts,
    passedOver: passedOverAsWhole(policy, book, plan, parts),
  };
}

import { couldMatch, HOLE } from "../pattern/pattern.ts";
import type { Plan } from "../plan/plan.ts";
import { type Judgement, laneOfPart } from "../policy/judge.ts";
import { entryMatches, rulebookFor } from "../policy/rulebook.ts";
import type { Policy, Rule } from "../policy/rules.ts";
import { holdsPlaceholder, PLACEHOLDER } from "../secrets/names.ts";

/** A rule that might have decided otherwise, had it seen what a placeholder stands for. */
export function ruleHiddenByMask(policy: Policy, plan: Plan, judgement: Judgement): Rule | undefined {
  const book = rulebookFor(policy, plan.context);
  const masked = judgement.parts.filter(({ subject }) => holdsPlaceholder(subject));
  for (const { part, subject, verdict } of masked) {
    const entries = part ? book.lane(laneOfPart(part, plan.call.kind)).entries : [];
    const later = entries.slice(entries.findLastIndex((entry) => entryMatches(entry, subject)) + 1);
    const template = subject.replace(PLACEHOLDER, HOLE);
    const hidden = later.findLast(({ rule, pattern }) => rule.verdict !== verdict && couldMatch(pattern, template));
    if (hidden) return hidden.rule;
  }
  const starts = masked.map(({ subject }) => JSON.stringify(subject.split(PLACEHOLDER)[0]).slice(1, -1));
  return book.exactRules.find(({ exact }) => starts.some((start) => JSON.stringify(exact?.input).includes(start)));
}

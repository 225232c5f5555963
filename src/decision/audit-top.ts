// Where a policy and the people under it rub: the calls that ask most, and the verdicts that people overruled.
import { asObject, asString, isOneOf, type JsonObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { ANSWERS, outcomeOf } from "../model/decision.ts";

export interface TopCall {
  category: string;
  subject: string;
  verdict: string;
  /** The rule that gave the verdict, if one did. */
  rule?: { category: string; pattern: string };
  count: number;
  /** How many times a person allowed it, and rejected it. */
  allowed: number;
  rejected: number;
  /** How many people met it. Logs that name nobody count as one. */
  people: number;
}

export interface TopCalls {
  asks: TopCall[];
  /** A person answers a call that is allowed or denied only in shadow. */
  overruled: TopCall[];
}

type Groups = Map<string, Omit<TopCall, "people"> & { people: Set<unknown> }>;

const LONGEST_SUBJECT = 200;

const text = (value: unknown): string => asString(value) ?? "";

const ranked = (groups: Groups): TopCall[] =>
  [...groups.values()].map((group) => ({ ...group, people: group.people.size })).sort((a, b) => b.count - a.count);

export function createTopCalls(): { add(entry: JsonObject): void; result(): TopCalls } {
  const asks: Groups = new Map();
  const overruled: Groups = new Map();

  function add(entry: JsonObject): void {
    if (entry.event !== "decision" || !isOneOf(ANSWERS, entry.answer)) return;
    const verdict = text(entry.combined ?? entry.verdict);
    const outcome = outcomeOf(entry.answer);
    const answer = entry.by === "person" ? outcome : undefined;
    // A grant, the reviewer or having no opinion spared the person the prompt.
    const didAsk = verdict === "ask" && (answer !== undefined || outcome !== "allowed");
    const isOverruled = (verdict === "deny" && answer === "allowed") || (verdict === "allow" && answer === "rejected");
    if (!didAsk && !isOverruled) return;

    const { category, pattern } = asObject(entry.rule);
    const call = {
      category: text(entry.category),
      subject: shorten(text(entry.subject), LONGEST_SUBJECT),
      verdict,
      rule: entry.rule ? { category: text(category), pattern: text(pattern) } : undefined,
    };
    const groups = didAsk ? asks : overruled;
    const key = JSON.stringify([call.category, call.subject, verdict]);
    const group = groups.get(key) ?? { ...call, count: 0, allowed: 0, rejected: 0, people: new Set() };
    groups.set(key, group);
    group.count++;
    group.people.add(entry.user);
    if (answer === "allowed" || answer === "rejected") group[answer]++;
  }

  return { add, result: () => ({ asks: ranked(asks), overruled: ranked(overruled) }) };
}

// What a change of rank comes to. The real `decide` is asked, for each way in which a call can arrive.
import { AGENTS } from "../agents/registry.ts";
import type { Conclusion, Wait } from "../decision/decide.ts";
import { rehearse } from "../decision/decide.ts";
import type { Reviewer } from "../decision/reviewer/reviewer.ts";
import type { Arrival, Review } from "../model/decision.ts";
import { ARRIVALS } from "../model/decision.ts";
import type { Rank } from "../model/verdict.ts";
import { RANK, verdictOf } from "../model/verdict.ts";
import type { Plan } from "../plan/plan.ts";
import type { Policy } from "../policy/rules.ts";

/** From the loosest to the strictest. With `wait`, the reviewer has the call. */
const HEARD: (Conclusion | Wait)["type"][] = ["allow", "pass", "wait", "ask", "reject"];

const review: Review = { model: "", shown: "", decision: "escalate", reason: "", ms: 0 };
const reviewer: Reviewer = { review: () => ({ begun: review, ended: Promise.resolve(review) }) };

const heard = (policy: Policy, plan: Plan, arrival: Arrival): number =>
  HEARD.indexOf(rehearse({ policy, reviewer }, plan, arrival).type);

/** Whether some agent would hear something looser. */
export const isHeardLooser = (stricter: Policy, looser: Policy, plan: Plan): boolean =>
  ARRIVALS.some((arrival) => heard(looser, plan, arrival) < heard(stricter, plan, arrival));

const cannotAsk = AGENTS.flatMap(({ name, hook }) => (hook && !hook.canAsk({}, {}) ? name : [])).join(" or ");

/** Each follows "was" or "is now". */
const STANDINGS: Record<Rank, string> = {
  [RANK.allow]: "allowed",
  [RANK.pass]: "left to the agent's own mode",
  [RANK.ask]: "asked about",
  [RANK.askByName]: "asked about by name",
  [RANK.doubt]: "asked about, whatever a later rule says",
  [RANK.deny]: "denied",
};

export function describeStep(old: Rank, now: Rank): string {
  const isWithinAsk = verdictOf(old) === verdictOf(now);
  const [was, is] = [old, now].map((rank) =>
    isWithinAsk && rank === RANK.ask ? `left to ${cannotAsk} in a terminal, and to a reviewer` : STANDINGS[rank],
  );
  return `was ${was}, and is now ${is}`;
}

// Combines what the policy and the gateway said about one call.

import { type Call, widensSandbox } from "../model/call.ts";
import type { Decider } from "../model/decision.ts";
import { isStricter, type Verdict, verdictOf } from "../model/verdict.ts";
import type { ToolCheck } from "./gateway/gateway.ts";
import type { Inquiry } from "./inquiry.ts";

export interface Opinion {
  verdict: Verdict;
  by: Decider;
  reason: string;
}

/** Why nobody can vouch for this call: the request leaves out some of what it would do. */
export function doubtAbout({ operations }: Call): string | undefined {
  return operations
    .map((operation) => ("why" in operation ? operation.why : "doubt" in operation ? operation.doubt : undefined))
    .find(Boolean);
}

function gatewayOpinion({ decision, reason }: ToolCheck, call: Call): Opinion {
  if (decision === "outage") return { verdict: "ask", by: "outage", reason };
  const doubt =
    decision === "allow"
      ? widensSandbox(call)
        ? "it widens the sandbox, which the gateway is not told"
        : doubtAbout(call)
      : undefined;
  return doubt ? { verdict: "ask", by: "gateway", reason: doubt } : { verdict: decision, by: "gateway", reason };
}

/** The stricter wins. An outage outranks a policy's `ask`, so that no grant can turn it into an allow. */
export function combine({ question, rank, reason, check }: Inquiry): Opinion {
  const local: Opinion =
    rank === undefined ? { verdict: "ask", by: "person", reason } : { verdict: verdictOf(rank), by: "policy", reason };
  const remote = check && gatewayOpinion(check, question.plan.call);
  return remote && (rank === undefined || remote.by === "outage" || isStricter(remote.verdict, local.verdict))
    ? remote
    : local;
}

// Combines what the policy and the gateway said about one call.

import { type Call, widensSandbox } from "../model/call.ts";
import type { Decider } from "../model/decision.ts";
import { isStricter, type Verdict } from "../model/verdict.ts";
import type { Judgement } from "../policy/judge.ts";
import type { ToolCheck } from "./gateway/gateway.ts";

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
export function combine(call: Call, judgement: Judgement | undefined, check: ToolCheck | undefined): Opinion {
  const local: Opinion | undefined = judgement && {
    verdict: judgement.verdict,
    by: "policy",
    reason: judgement.reason,
  };
  const remote = check && gatewayOpinion(check, call);
  if (!local || !remote)
    return local ?? remote ?? { verdict: "ask", by: "person", reason: "nothing governs this session" };
  return isStricter(remote.verdict, local.verdict) || remote.by === "outage" ? remote : local;
}

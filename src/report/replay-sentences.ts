// What a replay comes to, in the sentences that every form of its report shares.

import { count } from "../base/text.ts";
import type { Verdict } from "../model/verdict.ts";
import { VERDICTS } from "../model/verdict.ts";
import type { Totals } from "../replay/overview.ts";
import type { ReplayDecision } from "../replay/results.ts";

export function answeredText({
  recorded,
  by,
  recordedVerdict,
}: Pick<ReplayDecision, "recorded" | "by" | "recordedVerdict">): string {
  const isLeft = recorded === "allowed" && by === "policy" && (recordedVerdict === "pass" || recordedVerdict === "ask");
  if (isLeft) return "left to the agent";
  return by === "person" ? recorded : `${recorded} (${by})`;
}

export const differenceText = ({ recorded, verdict }: Pick<ReplayDecision, "recorded" | "verdict">): string =>
  `the person ${recorded} it, and the policy ${verdict === "deny" ? "denies" : "allows"} it`;

export function savings(totals: Totals): string {
  const { requests, verdicts, prompts, unattended, wouldBlock } = totals;
  if (unattended.rejected > 0)
    return `Unattended, the ${count(unattended.rejected, "call")} that it asks about would be rejected; ${unattended.ranThen} of them ran then.`;
  const then = prompts.recorded === requests ? "" : ` (${prompts.recorded} when recorded)`;
  const passed = verdicts.pass > 0 ? ` It leaves ${count(verdicts.pass, "call")} to the agent's own mode.` : "";
  const judged = requests - verdicts.pass - wouldBlock;
  return `This policy saves ${judged - prompts.replayed} of ${count(judged, "prompt")}, and leaves ${prompts.replayed}${then}.${passed} ${blockedSentence(totals)}`.trim();
}

export const blockedSentence = ({ wouldBlock }: Totals): string =>
  wouldBlock > 0
    ? `In a terminal where no hook can ask, it would have blocked ${count(wouldBlock, "call")} that it asks about.`
    : "";

/** Empty if there is none. */
export function disagreements({ loosened, tightened, wouldStop, wouldPass }: Totals): string {
  const sentences = [
    loosened || tightened ? `It disagrees with the recording: ${loosened} loosened, ${tightened} tightened.` : [],
    wouldStop ? `Enforced, it would have stopped ${count(wouldStop, "call")} that the person allowed in shadow.` : [],
    wouldPass ? `Enforced, it would have allowed ${count(wouldPass, "call")} that the person rejected in shadow.` : [],
  ];
  return sentences.flat().join(" ");
}

export function ranDenied({ ranDenied: { asked, unasked } }: Totals): string {
  const amount = asked + unasked;
  return `This policy would have denied ${amount === 0 ? "no call" : count(amount, "call")} that ran.`;
}

/** Most policies never pass, so a count of no passes is left out. */
export function verdictCounts(
  counts: Record<Verdict, number>,
  paint = (_verdict: string, text: string): string => text,
): string {
  const shown = VERDICTS.filter((verdict) => verdict !== "pass" || counts.pass > 0);
  return shown.map((verdict) => paint(verdict, `${counts[verdict].toLocaleString("en-US")} ${verdict}`)).join(", ");
}

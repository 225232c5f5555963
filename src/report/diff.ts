import { basename } from "node:path";
import { count, printable } from "../base/text.ts";
import type { Difference, PolicyDiff, Witness } from "../proof/diff.ts";
import { code, markdownTable } from "./markdown.ts";
import { callText, paintVerdict, paragraphs, style } from "./terminal.ts";

function circumstances({ kind, title, tool, workspace, home }: Witness): string {
  const given = Object.entries({ kind, title, tool, workspace, home }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? ` (with ${given.map(([name, value]) => `${name} ${value}`).join(", ")})` : "";
}

function conclusion({ loosened, undenied, tightened }: PolicyDiff): string {
  const denies = {
    yes: "A deny got weaker.",
    no: "No deny got weaker.",
    unknown: "Whether a deny got weaker is unknown.",
  }[undenied];
  if (loosened === "yes") return `Some calls are loosened. ${denies}`;
  if (loosened === "unknown") return `Whether anything is loosened is unknown. ${denies}`;
  return `Nothing is loosened, for any possible call.${{ yes: " Some calls are tightened.", no: " Nothing is tightened either.", unknown: "" }[tightened]}`;
}

const doubtsHeading = "No call was found that shows a difference here, but none could be ruled out:";

export function diffText(diff: PolicyDiff, recordedCalls: number | undefined): string {
  const line = (difference: Difference, detail: string): string =>
    `  \`${style.bold(callText(difference, 200))}\`${printable(detail)}: ${paintVerdict(difference.old)} → ${paintVerdict(difference.new)}, because ${printable(difference.because)}`;
  const recordedHeading = `Recorded calls whose verdict changes: ${diff.changes.length} of ${recordedCalls}`;
  return paragraphs(
    recordedCalls === undefined
      ? []
      : [
          recordedHeading,
          ...diff.changes.map((change) => line(change, ` (${change.change}, in ${basename(change.recording)})`)),
        ],
    diff.witnesses.length > 0
      ? ["Loosened, for example:", ...diff.witnesses.map((witness) => line(witness, circumstances(witness)))]
      : [],
    diff.doubts.length > 0 ? [doubtsHeading, ...diff.doubts.slice(0, 10).map((doubt) => `  ${printable(doubt)}`)] : [],
    [paintVerdict({ yes: "deny", unknown: "ask", no: "allow" }[diff.loosened], conclusion(diff))],
  );
}

export function diffMarkdown(diff: PolicyDiff, recordedCalls: number | undefined): string {
  const cells = (difference: Difference, detail = ""): string[] => [
    code(callText(difference) + detail),
    `${difference.old} → **${difference.new}**`,
    code(difference.because),
  ];
  return paragraphs(
    ["## acp-fx diff"],
    [`**${conclusion(diff)}**`],
    markdownTable(
      ["possible call", "verdict", "because"],
      diff.witnesses.map((witness) => cells(witness, circumstances(witness))),
    ),
    diff.doubts.length > 0 ? [doubtsHeading, "", ...diff.doubts.slice(0, 10).map((doubt) => `- ${code(doubt)}`)] : [],
    recordedCalls === undefined
      ? []
      : [`The verdict changes for ${diff.changes.length} of ${count(recordedCalls, "recorded call")}.`],
    markdownTable(
      ["recorded call", "verdict", "because", "recording"],
      diff.changes.map((change) => [...cells(change), code(basename(change.recording))]),
    ),
  );
}

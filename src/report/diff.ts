import { basename } from "node:path";
import { count, printable } from "../base/text.ts";
import type { PolicyDiff, Witness } from "../proof/diff.ts";
import type { Difference } from "../proof/difference.ts";
import { code, markdownTable } from "./markdown.ts";
import { callText, paintVerdict, paragraphs, style } from "./terminal.ts";

function circumstances({ kind, title, tool, workspace, home, roots }: Witness): string {
  const given = Object.entries({ kind, title, tool, workspace, home, roots }).filter(
    ([, value]) => value !== undefined,
  );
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

const MOST_LINES = 100;
const DOUBTS_HEADING = "No call was found that shows a difference here, but none could be ruled out:";
const WIDENINGS_HEADING = "With --sandbox, the sandbox gets wider:";

/** A heading and its lines, or nothing without any. */
function section(heading: string, lines: string[]): string[] {
  const rest =
    lines.length > MOST_LINES ? [`  And ${lines.length - MOST_LINES} more; --format json has them all.`] : [];
  return lines.length > 0 ? [heading, ...lines.slice(0, MOST_LINES), ...rest] : [];
}

export function diffText(diff: PolicyDiff, recordedCalls: number | undefined): string {
  const line = (difference: Difference, detail: string): string =>
    `  \`${style.bold(callText(difference, 200))}\`${printable(detail)}: ${paintVerdict(difference.old)} → ${paintVerdict(difference.new)}, because ${printable(difference.because)}`;
  const examples = (witnesses: Witness[]): string[] =>
    witnesses.map((witness) => line(witness, circumstances(witness)));
  const recordedHeading = `Recorded calls whose verdict changes: ${diff.changes.length} of ${recordedCalls}`;
  return paragraphs(
    recordedCalls === undefined
      ? []
      : [
          recordedHeading,
          ...diff.changes.map((change) => line(change, ` (${change.change}, in ${basename(change.recording)})`)),
        ],
    section("Loosened, with a call for each cause:", examples(diff.witnesses)),
    section(
      DOUBTS_HEADING,
      diff.doubts.map((doubt) => `  ${printable(doubt)}`),
    ),
    section(
      WIDENINGS_HEADING,
      diff.widenings.map(({ because }) => `  ${printable(because)}`),
    ),
    section("Tightened, with a call for each cause:", examples(diff.tightenings)),
    [paintVerdict({ yes: "deny", unknown: "ask", no: "allow" }[diff.loosened], conclusion(diff))],
  );
}

export function diffMarkdown(diff: PolicyDiff, recordedCalls: number | undefined): string {
  const cells = (difference: Difference, detail = ""): string[] => [
    code(callText(difference) + detail),
    `${difference.old} → **${difference.new}**`,
    code(difference.because),
  ];
  const examples = (heading: string, witnesses: Witness[]): string[] =>
    markdownTable(
      [heading, "verdict", "because"],
      witnesses.map((witness) => cells(witness, circumstances(witness))),
    );
  return paragraphs(
    ["## acp-fx diff"],
    [`**${conclusion(diff)}**`],
    examples("loosened call", diff.witnesses),
    diff.doubts.length > 0 ? [DOUBTS_HEADING] : [],
    markdownTable(
      ["doubt"],
      diff.doubts.map((doubt) => [code(doubt)]),
    ),
    markdownTable(
      ["the sandbox gets wider, because"],
      diff.widenings.map(({ because }) => [code(because)]),
    ),
    examples("tightened call", diff.tightenings),
    recordedCalls === undefined
      ? []
      : [`The verdict changes for ${diff.changes.length} of ${count(recordedCalls, "recorded call")}.`],
    markdownTable(
      ["recorded call", "verdict", "because", "recording"],
      diff.changes.map((change) => [...cells(change), code(basename(change.recording))]),
    ),
  );
}

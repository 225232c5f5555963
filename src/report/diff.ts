import { basename } from "node:path";
import { count, printable } from "../base/text.ts";
import type { PolicyDiff, Witness } from "../proof/diff.ts";
import type { Difference } from "../proof/difference.ts";
import type { RecordedChange, RecordedDiff } from "../proof/recorded.ts";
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

const UNASKED = "Calls that ran with no recorded request, and";

/** The same change to the same call is listed once. */
function alike(changes: RecordedChange[]): { first: RecordedChange; times: number }[] {
  const groups = new Map<string, { first: RecordedChange; times: number }>();
  for (const change of changes) {
    const key = JSON.stringify([change.category, change.subject, change.old, change.new]);
    const group = groups.get(key) ?? { first: change, times: 0 };
    groups.set(key, group);
    group.times++;
  }
  return [...groups.values()];
}

function nowDenied({ unasked }: PolicyDiff): string[] {
  const denied = unasked.filter((change) => change.new === "deny").length;
  return denied > 0 ? [`The new policy would have denied ${count(denied, "more call")} that ran.`] : [];
}

export function diffText(diff: PolicyDiff, totals?: RecordedDiff["totals"]): string {
  const line = (difference: Difference, detail: string): string =>
    `  \`${style.bold(callText(difference, 200))}\`${printable(detail)}: ${paintVerdict(difference.old)} → ${paintVerdict(difference.new)}, because ${printable(difference.because)}`;
  const examples = (witnesses: Witness[]): string[] =>
    witnesses.map((witness) => line(witness, circumstances(witness)));
  const changed = (heading: string, changes: RecordedChange[], total: number): string[] => {
    const lines = alike(changes).map(({ first, times }) =>
      line(
        first,
        ` (${first.change}, ${times > 1 ? `${count(times, "time")}, first ` : ""}in ${basename(first.recording)})`,
      ),
    );
    const whole = `${heading} whose verdict changes: ${changes.length} of ${total}`;
    return lines.length > 0 ? section(whole, lines) : [whole];
  };
  return paragraphs(
    totals ? changed("Recorded calls", diff.changes, totals.changes) : [],
    totals?.unasked ? [...changed(UNASKED, diff.unasked, totals.unasked), ...nowDenied(diff)] : [],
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

export function diffMarkdown(diff: PolicyDiff, totals?: RecordedDiff["totals"]): string {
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
  const changed = (heading: string, changes: RecordedChange[]): string[] =>
    markdownTable(
      [heading, "verdict", "because", "recording"],
      alike(changes).map(({ first, times }) => [
        ...cells(first),
        code(basename(first.recording)) + (times > 1 ? `, and ${count(times - 1, "more time")}` : ""),
      ]),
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
    totals ? [`The verdict changes for ${diff.changes.length} of ${count(totals.changes, "recorded call")}.`] : [],
    changed("recorded call", diff.changes),
    totals?.unasked
      ? [`${UNASKED} whose verdict changes: ${diff.unasked.length} of ${totals.unasked}.`, ...nowDenied(diff)]
      : [],
    changed("call that ran", diff.unasked),
  );
}

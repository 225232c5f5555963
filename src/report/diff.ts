import { basename } from "node:path";
import { groupBy } from "../base/group.ts";
import { count, printable } from "../base/text.ts";
import type { Verdict } from "../model/verdict.ts";
import type { PolicyDiff, Witness } from "../proof/diff.ts";
import type { Difference } from "../proof/difference.ts";
import type { RecordedChange, RecordedDiff } from "../proof/recorded.ts";
import { code, markdownTable } from "./markdown.ts";
import { callText, paintVerdict, paragraphs, style } from "./terminal.ts";

function circumstances(witness: Witness): string {
  const { kind, title, tool, workspace, home, roots } = witness;
  const given = [
    Object.entries({ kind, title, tool, workspace, home, roots }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name} ${value}`,
    ),
    witness.isRespelt ? "the name as a hook respells it" : [],
    witness.isBookkeeping ? "a tool that only keeps the agent's books" : [],
    witness.needsLaterFile ? "a later file that allows it" : [],
  ].flat();
  return given.length > 0 ? ` (with ${given.join(", ")})` : "";
}

/** The verdicts say it best, unless both ask or one is a pass. */
function stepText({ old, new: now, step }: Difference, paint: (verdict: Verdict, isNew: boolean) => string): string {
  const verdicts = `${paint(old, false)} → ${paint(now, true)}`;
  return old === now ? step : old === "pass" || now === "pass" ? `${verdicts} (it ${step})` : verdicts;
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
const DOUBTS_HEADING = "These may be looser too. No call was found to show it, and it could not be ruled out:";
const WIDENINGS_HEADING = "With --sandbox, the sandbox gets wider:";

/** A heading and its lines, or nothing without any. */
function section(heading: string, lines: string[]): string[] {
  const rest =
    lines.length > MOST_LINES ? [`  And ${lines.length - MOST_LINES} more; --format json has them all.`] : [];
  return lines.length > 0 ? [heading, ...lines.slice(0, MOST_LINES), ...rest] : [];
}

const causesOfWidenings = ({ widenings }: PolicyDiff): string[] => widenings.map(({ because }) => because);
const indented = (texts: string[]): string[] => texts.map((text) => `  ${printable(text)}`);
const asRow = (text: string): string[] => [code(text)];
const column = (heading: string, texts: string[]): string[] => markdownTable([heading], texts.map(asRow));

const UNASKED = "Calls that ran with no recorded request, and";

/** The same change to the same call is listed once. */
function alike(changes: RecordedChange[]): { first: RecordedChange; times: number }[] {
  const groups = groupBy(changes, ({ category, subject, step }) => JSON.stringify([category, subject, step]));
  return [...groups.values()].map((group) => ({ first: group[0] as RecordedChange, times: group.length }));
}

function nowDenied({ unasked }: PolicyDiff): string[] {
  const denied = unasked.filter((change) => change.new === "deny").length;
  return denied > 0 ? [`The new policy would have denied ${count(denied, "more call")} that ran.`] : [];
}

export function diffText(diff: PolicyDiff, totals?: RecordedDiff["totals"]): string {
  const line = (difference: Difference, detail: string): string =>
    `  \`${style.bold(callText(difference, 200))}\`${printable(detail)}: ${stepText(difference, (verdict) => paintVerdict(verdict))}, because ${printable(difference.because)}`;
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
    section(DOUBTS_HEADING, indented(diff.doubts)),
    section(WIDENINGS_HEADING, indented(causesOfWidenings(diff))),
    section("Tightened, with a call for each cause:", examples(diff.tightenings)),
    [paintVerdict({ yes: "deny", unknown: "ask", no: "allow" }[diff.loosened], conclusion(diff))],
  );
}

export function diffMarkdown(diff: PolicyDiff, totals?: RecordedDiff["totals"]): string {
  const cells = (difference: Difference, detail = ""): string[] => [
    code(callText(difference) + detail),
    stepText(difference, (verdict, isNew) => (isNew ? `**${verdict}**` : verdict)),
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
    column("doubt", diff.doubts),
    column("the sandbox gets wider, because", causesOfWidenings(diff)),
    examples("tightened call", diff.tightenings),
    totals ? [`The verdict changes for ${diff.changes.length} of ${count(totals.changes, "recorded call")}.`] : [],
    changed("recorded call", diff.changes),
    totals?.unasked
      ? [`${UNASKED} whose verdict changes: ${diff.unasked.length} of ${totals.unasked}.`, ...nowDenied(diff)]
      : [],
    changed("call that ran", diff.unasked),
  );
}

import type { FileChange } from "../agents/agent.ts";
import { count, printable, printableLines } from "../base/text.ts";
import type { PlannedChange } from "../setup/changes.ts";
import type { Diagnosis, Flaw, Holding } from "../setup/doctor.ts";
import type { Past } from "../setup/past.ts";
import type { SandboxPreview } from "../setup/sandbox.ts";
import { diffLinesOf, paintChange } from "./edits.ts";
import { paragraphs, rulePlace, ruleText, style, table } from "./terminal.ts";

const LISTED_RULES = 12;
const LISTED_SESSIONS = 5;
const LISTED_PATHS = 20;

function changeLines({ file, before, text }: PlannedChange): string[] {
  const what = before === undefined ? " (new)" : text === undefined ? " (removed)" : "";
  const lines = diffLinesOf({ path: file, oldText: before ?? "", newText: text ?? "" });
  return [
    style.bold(printable(file) + what),
    ...lines.map((line) => paintChange(printable(line.replace(/\r$/, "").replaceAll("\t", "  ")))),
  ];
}

/** Whole files, for whatever puts them on other machines. */
export function filesText(changes: readonly FileChange[], notes: readonly string[]): string {
  const files = changes.flatMap(({ file, text }) =>
    text === undefined ? [] : [[style.bold(`==> ${printable(file)} <==`), printableLines(text.trimEnd())]],
  );
  const closing =
    "Nothing was written. Give these files to root with mode 644, on machines that have the paths that they name.";
  return paragraphs(...files, [closing, ...notes].map(printable));
}

export function changesText(changes: readonly PlannedChange[], closing: readonly string[]): string {
  return paragraphs(...changes.filter(({ isReceipt }) => !isReceipt).map(changeLines), closing.map(printable));
}

const SOURCES = { seen: "Seen: ", read: "From settings: ", untried: "" };

function findingLines({ problem, mend, rules, source }: Flaw, total: number, isRepeat: boolean): string[] {
  if (isRepeat) return [`    - ${SOURCES[source]}${printable(problem)}, as above.`];
  const listed = rules.length === total && total > 1 ? [] : rules.slice(0, LISTED_RULES);
  const rest =
    listed.length > 0 && rules.length > listed.length ? [`        and ${rules.length - listed.length} more`] : [];
  return [
    `    - ${SOURCES[source]}${printable(problem)}.`,
    ...table(
      listed.map((rule) => [ruleText(rule), rulePlace(rule)]),
      "        ",
    ),
    ...rest,
    `      To mend: ${printable(mend)}.`,
  ];
}

const EVIDENCE = {
  trial: "seen: it tried a denied command, read and edit, and none ran",
  past: "seen: its past calls are in the audit log",
  settings: "read from settings, not seen",
};

function summaryOf({ holds, holding, evidence }: Holding, total: number): string {
  const basis = ` (${EVIDENCE[evidence]})`;
  if (holds) return (evidence === "settings" ? "no gap found" : style.green("every rule holds")) + basis;
  if (holding.length === 0) return style.red("no rule can be relied on");
  const rest = evidence === "settings" ? `no gap found in ${holding.length}` : count(holding.length, "holds", "hold");
  return `${style.yellow(`${count(total - holding.length, "rule")} cannot be relied on`)}, and ${rest}${basis}`;
}

function pastLines(past: Past | undefined): string[] {
  if (!past) return [];
  const { since, calls, seen, governed, missed, unread } = past;
  const who = governed.editor > 0 ? "the hook or the proxy" : "the hook";
  const tally = calls === 0 ? "its transcripts hold no call" : `${who} saw ${seen} of ${count(calls, "call")}`;
  const rows = missed.map((one) => [`missed ${one.missed} of ${one.calls}`, one.at, one.id, one.workspace ?? one.file]);
  return [
    `  Since ${since}: ${missed.length > 0 ? style.red(tally) : tally}`,
    ...table(
      rows.slice(0, LISTED_SESSIONS).map((row) => row.map(printable)),
      "    ",
    ),
    ...(rows.length > LISTED_SESSIONS
      ? [`    and ${rows.length - LISTED_SESSIONS} more, which --format json lists`]
      : []),
    ...unread.slice(0, LISTED_SESSIONS).map((message) => `    Not counted: ${printable(message)}`),
  ];
}

function standingLines(where: string, standing: Holding, total: number, above: Flaw[] = []): string[] {
  const { findings, trial } = standing;
  return [
    `  ${where}: ${summaryOf(standing, total)}`,
    ...(trial && "isAbsent" in trial ? [`    - not tried: ${printable(trial.why)}.`] : []),
    ...findings.flatMap((finding) =>
      findingLines(
        finding,
        total,
        above.some(({ problem }) => problem === finding.problem),
      ),
    ),
  ];
}

const isOnlyRead = ({ holds, evidence, trial }: Holding): boolean => holds && evidence === "settings" && !trial;

/** `total` counts the policy's denies and asks. */
export function doctorText(diagnoses: readonly Diagnosis[], total: number): string {
  return paragraphs(
    [`The policy has ${count(total, "rule")} to deny or ask.`],
    ...diagnoses.map(({ name, foundAt, past, editor, terminal }) => [
      `${style.bold(name)} ${style.dim(`(${printable(foundAt ?? "not found on this machine")})`)}`,
      ...standingLines("In an editor, behind the proxy", editor, total),
      ...standingLines("In a terminal", terminal, total, editor.findings),
      ...pastLines(past),
    ]),
    diagnoses.some(({ editor, terminal }) => [editor, terminal].some(isOnlyRead))
      ? ["An agent can have an off switch that its settings do not show. --live tries each one, and costs no tokens."]
      : [],
    [
      "Without --sandbox, no rule reaches a file that a prompt mentions, or what an allowed program goes on to do. See docs/what-holds.md.",
    ],
  );
}

function pathLines(heading: string, paths: readonly string[], mend?: string): string[] {
  if (paths.length === 0) return [];
  const rest = paths.length - LISTED_PATHS;
  return [
    `  ${heading}`,
    ...paths.slice(0, LISTED_PATHS).map((path) => `    ${printable(path)}`),
    ...(rest > 0 ? [`    and ${rest} more, which --format json lists`] : []),
    ...(mend ? [`    To mend: ${mend}.`] : []),
  ];
}

export function sandboxText(preview: SandboxPreview): string {
  const { fault, hidden, readOnly, writable, tracked, hardLinked, caveats } = preview;
  const standing = fault ? style.red(`it would not start: ${printable(fault)}`) : style.green("it passed a trial here");
  const isEmpty = hidden.length === 0 && writable.length > 0;
  return paragraphs([
    `${style.bold("With --sandbox os")}: ${standing}`,
    ...(isEmpty ? ["  Nothing would be hidden."] : pathLines("Hidden:", hidden)),
    ...pathLines("Writable:", writable),
    ...pathLines("Read-only within those:", readOnly),
    ...pathLines(
      style.yellow(
        "Warning: git tracks these denied files, so `git show` can still read them, and `git add -A` can fail:",
      ),
      tracked,
      "take them out with `git rm --cached`, and change the secrets that stay in the history",
    ),
    ...pathLines(style.yellow("Warning: these have hard links, under which they can still be read:"), hardLinked),
    ...caveats.map((caveat) => `  ${style.yellow(`Warning: ${printable(caveat)}.`)}`),
    "  It covers only what exists at its start, so a program could still make an agent's settings in the workspace. See docs/sandbox.md.",
  ]);
}

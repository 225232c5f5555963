import type { FileChange } from "../agents/agent.ts";
import { count, printable, printableLines } from "../base/text.ts";
import type { PlannedChange } from "../setup/changes.ts";
import type { Diagnosis, Flaw, Holding } from "../setup/doctor.ts";
import type { SandboxPreview } from "../setup/sandbox.ts";
import { diffLinesOf } from "./edits.ts";
import { paragraphs, rulePlace, ruleText, style, table } from "./terminal.ts";

const LISTED_RULES = 12;
const LISTED_PATHS = 20;

function changeLines({ file, before, text }: PlannedChange): string[] {
  const what = before === undefined ? " (new)" : text === undefined ? " (removed)" : "";
  const paint = (line: string): string =>
    line[0] === "+" ? style.green(line) : line[0] === "-" ? style.red(line) : line;
  const lines = diffLinesOf({ path: file, oldText: before ?? "", newText: text ?? "" });
  return [
    style.bold(printable(file) + what),
    ...lines.map((line) => paint(printable(line.replace(/\r$/, "").replaceAll("\t", "  ")))),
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

function findingLines({ problem, mend, rules }: Flaw, total: number, isRepeat: boolean): string[] {
  if (isRepeat) return [`    - ${printable(problem)}, as above.`];
  const listed = rules.length === total ? [] : rules.slice(0, LISTED_RULES);
  const rest =
    listed.length > 0 && rules.length > listed.length ? [`        and ${rules.length - listed.length} more`] : [];
  return [
    `    - ${printable(problem)}.`,
    ...table(
      listed.map((rule) => [ruleText(rule), rulePlace(rule)]),
      "        ",
    ),
    ...rest,
    `      To mend: ${printable(mend)}.`,
  ];
}

function standingLines(where: string, { holding, findings }: Holding, total: number, above: Flaw[] = []): string[] {
  const broken = total - holding.length;
  let summary = style.yellow(`${count(holding.length, "rule holds", "rules hold")}, and ${broken} cannot be relied on`);
  if (broken === 0) summary = style.green("every rule holds");
  else if (holding.length === 0) summary = style.red("no rule can be relied on");
  return [
    `  ${where}: ${summary}`,
    ...findings.flatMap((finding) =>
      findingLines(
        finding,
        total,
        above.some(({ problem }) => problem === finding.problem),
      ),
    ),
  ];
}

/** `total` counts the policy's denies and asks. */
export function doctorText(diagnoses: readonly Diagnosis[], total: number): string {
  return paragraphs(
    [`The policy has ${count(total, "rule")} to deny or ask.`],
    ...diagnoses.map(({ name, foundAt, editor, terminal }) => [
      `${style.bold(name)} ${style.dim(`(${printable(foundAt ?? "not found on this machine")})`)}`,
      ...standingLines("In an editor, behind the proxy", editor, total),
      ...standingLines("In a terminal", terminal, total, editor.findings),
    ]),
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

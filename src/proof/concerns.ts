// The proof. If nothing is yielded, no call is loosened. docs/reviewing.md lists the conditions.
import { posix } from "node:path";
import { canonicalJson } from "../base/json.ts";
import { quoteWord } from "../calls/commands.ts";
import { describeCall } from "../model/call.ts";
import { CATEGORIES, effectOf, kindOf } from "../model/categories.ts";
import { subjectOfPath } from "../model/place.ts";
import type { Verdict } from "../model/verdict.ts";
import { callOfExactRule } from "../policy/exact.ts";
import { TITLES } from "../policy/judge.ts";
import { BASH } from "../policy/judge-command.ts";
import { deniedStart } from "../policy/judge-path.ts";
import { type Entry, type LaneName, lastCatchAll, type Rulebook } from "../policy/rulebook.ts";
import { citeRule, isExplicit, type Rule } from "../policy/rules.ts";
import { allowedCommands, commandConcerns, linesFor } from "./command-concerns.ts";
import type { Comparison, Concern, Probe } from "./concern.ts";
import { allLanes, impossibleSubjects, otherToolNames } from "./lanes.ts";
import { examplesOf, laneKey, pairsOf, subjectsOf } from "./winners.ts";

/** What a lane's last match contributes to a verdict. */
type Reading = (rule: Rule | undefined) => Verdict;

const asVerdict: Reading = (rule) => rule?.verdict ?? "ask";
const ifAny: Reading = (rule) => rule?.verdict ?? "allow";
const ifExplicit: Reading = (rule) => (rule && isExplicit(rule) ? rule.verdict : "allow");
const ifDeny: Reading = (rule) => (rule?.verdict === "deny" ? "deny" : "allow");
const asArgument: Reading = (rule) => (ifExplicit(rule) === "deny" ? "ask" : "allow");

function* laneConcerns(
  comparison: Comparison,
  name: LaneName,
  read: Reading,
  probesFor: (subject: string) => Probe[],
): Generator<Concern> {
  const [before, after] = [comparison.before.lane(name), comparison.after.lane(name)];
  if (laneKey(before) === laneKey(after)) return;
  for (const pair of pairsOf(before, after)) {
    const [old, now] = [pair.before.entry?.rule, pair.after.entry?.rule];
    const subjects = comparison.matters(read(old), read(now))
      ? subjectsOf(pair, impossibleSubjects(name), comparison.budget)
      : [];
    if (subjects.length === 0) continue;
    yield {
      what: `some ${name.category} subjects go from ${old ? citeRule(old) : "no rule"} to ${now ? citeRule(now) : "no rule"}`,
      probes: subjects.flatMap(probesFor),
    };
  }
}

function directProbes({ category, tool, kind }: LaneName, subject: string): Probe[] {
  const name = tool === "edit_file" ? tool : category;
  if (category === "bash" || category === "sandbox")
    return linesFor(subject).map((line) => ({ category, subject: line }));
  const subjects =
    category === "web_fetch" ? [subject.startsWith("domain:") ? subject : `domain:${subject}`] : [subject];
  const probes = subjects.map((text) => ({
    category: name,
    subject: text,
    kind: kind === kindOf(category) ? undefined : kind,
  }));
  return category === "edit" && kind === "execute"
    ? [{ category: "bash", subject: `> ${quoteWord(subject)}` }, ...probes]
    : probes;
}

function* mainConcerns(comparison: Comparison, lanes: LaneName[]): Generator<Concern> {
  const seen = new Set<string>();
  for (const name of lanes) {
    const [before, after] = [comparison.before.lane(name), comparison.after.lane(name)];
    const key = `${name.category} ${laneKey(before)} ${laneKey(after)}`;
    if (seen.has(key) || (name.category === "bash" && name.kind !== "execute")) continue;
    seen.add(key);
    yield* laneConcerns(comparison, name, asVerdict, (subject) => directProbes(name, subject));
    if (comparison.matters(asVerdict(lastCatchAll(before)), asVerdict(lastCatchAll(after)))) {
      const subjects = name.category === "bash" ? ["x", "true", "# nothing", "x &&"] : [""];
      yield {
        what: `the catch-all for ${name.category} is looser`,
        probes: subjects.map((subject) => ({ ...directProbes(name, "x").at(-1), category: name.category, subject })),
      };
    }
  }
}

/** Rules under `read` and `edit` also reach other file tools, redirects and arguments. */
function* reachingConcerns(comparison: Comparison): Generator<Concern> {
  const commands = allowedCommands(comparison.after.lane(BASH));
  const inCommands =
    (joint: string) =>
    (path: string): Probe[] =>
      commands.map((line) => ({ category: "bash", subject: `${line} ${joint}${quoteWord(path)}` }));
  const inFileTools = (path: string): Probe[] =>
    Object.keys(CATEGORIES)
      .filter(effectOf)
      .map((category) => ({ category, subject: path }));
  yield* laneConcerns(comparison, { category: "read" }, ifExplicit, inCommands("< "));
  for (const category of ["read", "edit"]) {
    yield* laneConcerns(
      comparison,
      { category, tool: category === "edit" ? "write_file" : undefined },
      asArgument,
      inCommands(""),
    );
    yield* laneConcerns(comparison, { category, only: "own-key" }, ifDeny, inFileTools);
  }
}

function* folderConcerns({ before, after, matters }: Comparison): Generator<Concern> {
  const { workspace } = before.place;
  for (const [category, keys] of [
    ["delete_file", ["edit"]],
    ["rename_file", ["edit", "read"]],
    ["copy_file", ["edit", "read"]],
  ] as const) {
    const guards = (book: Rulebook): { entry: Entry; folder: string }[] =>
      [book.lane({ category }), ...keys.map((key) => book.lane({ category: key, only: "own-key" }))]
        .flatMap(({ entries }) => entries)
        .flatMap((entry) => {
          const start = deniedStart(entry, workspace);
          return start === undefined ? [] : [{ entry, folder: start.slice(0, start.lastIndexOf("/") + 1) }];
        });
    const kept = guards(after);
    const couldAllow =
      after.rules.some(({ key, verdict }) => key === "kind" && verdict === "allow") ||
      after.lane({ category }).entries.some(({ rule }) => rule.verdict === "allow");
    for (const { entry, folder } of matters("ask", "allow") && couldAllow ? guards(before) : []) {
      if (kept.some((guard) => guard.folder.startsWith(folder))) continue;
      const subjects = [folder, posix.dirname(folder)].map((path) => subjectOfPath(posix.resolve(path), workspace));
      yield {
        what: `${citeRule(entry.rule)} also guarded the folders above it`,
        probes: subjects.map((subject) => ({ category, subject })),
      };
    }
  }
}

function* labelConcerns(comparison: Comparison, rules: Rule[]): Generator<Concern> {
  const { after, budget } = comparison;
  const paths = after
    .lane({ category: "read" })
    .entries.slice(0, 3)
    .flatMap(({ pattern }) => examplesOf(pattern.text));
  const calls = [
    ...allowedCommands(after.lane(BASH))
      .slice(0, 4)
      .map((subject) => ({ category: "bash", subject })),
    ...[...paths, "x"].map((subject) => ({ category: "read", subject })),
  ];
  yield* laneConcerns(comparison, TITLES, ifAny, (title) => calls.map((call) => ({ ...call, title })));
  for (const tool of otherToolNames(rules, budget).filter((name) => !name.startsWith("mcp_"))) {
    yield* laneConcerns(comparison, { category: tool, only: "named" }, ifAny, (subject) =>
      [...calls, { category: "bash", subject }].map((call) => ({ ...call, tool })),
    );
  }
}

function* exactConcerns({ before, after, matters }: Comparison): Generator<Concern> {
  const identify = ({ verdict, exact }: Rule): string => canonicalJson([verdict, exact]);
  for (const [book, other, verdict] of [
    [before, after, "deny"],
    [after, before, "allow"],
  ] as const) {
    for (const rule of book.rules) {
      if (!rule.exact || rule.verdict !== verdict || (verdict === "allow" && !matters("ask", "allow"))) continue;
      const isInBoth = other.rules.some((twin) => twin.exact && identify(twin) === identify(rule));
      const probe = { ...describeCall(callOfExactRule(rule.exact)), exact: rule.exact };
      yield {
        what: `${citeRule(rule)} is ${verdict === "deny" ? "gone" : "new"}`,
        probes: [probe],
        exhaustive: isInBoth,
      };
    }
  }
}

export function* findConcerns(comparison: Comparison): Generator<Concern> {
  const { before, after, budget } = comparison;
  const rules = [...before.rules, ...after.rules];
  yield* mainConcerns(comparison, allLanes(rules, budget));
  if (laneKey(before.lane(BASH)) !== laneKey(after.lane(BASH))) yield* commandConcerns(comparison);
  yield* laneConcerns(comparison, { category: "bash", only: "operators" }, ifAny, (subject) => [
    { category: "bash", subject },
  ]);
  yield* reachingConcerns(comparison);
  yield* folderConcerns(comparison);
  yield* labelConcerns(comparison, rules);
  yield* exactConcerns(comparison);
}

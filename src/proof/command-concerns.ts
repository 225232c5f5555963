// The ways in which a command's verdict depends on more than its own last match.
import { lookUp } from "../base/json.ts";
import { words } from "../base/text.ts";
import { quoteWord } from "../calls/commands.ts";
import { stricterOf, type Verdict } from "../model/verdict.ts";
import { hasWildcard } from "../pattern/pattern.ts";
import { namesOptions } from "../plan/shell/moved-options.ts";
import { FIND, GLOBAL_OPTIONS } from "../plan/shell/programs.ts";
import { BASH, ruleNames } from "../policy/judge-command.ts";
import { type Entry, type Lane, lastCatchAll } from "../policy/rulebook.ts";
import { citeRule, isExplicit } from "../policy/rules.ts";
import type { Comparison, Concern, Probe } from "./concern.ts";
import { impossibleSubjects } from "./lanes.ts";
import { couldMeet, couldRunOthers, couldSkipCatchAll, leadOf } from "./leads.ts";
import { firstBetween } from "./search.ts";
import { examplesOf, type Pair, pairsOf, subjectsOf } from "./winners.ts";

const RISKY_OPTIONS = [...FIND.risky, ...Object.values(GLOBAL_OPTIONS).flatMap(({ risky }) => [...(risky ?? [])])];
const EXAMPLES_TRIED = 12;

const asProbes = (lines: string[]): Probe[] => [...new Set(lines)].map((subject) => ({ category: "bash", subject }));
const isStrict = ({ rule }: Entry): boolean => rule.verdict !== "allow";

/** Lines whose subject is this text. */
export function linesFor(subject: string): string[] {
  return [
    subject,
    subject
      .split(" ")
      .map((word) => (/^\w+=\w*$/.test(word) ? word : quoteWord(word)))
      .join(" "),
  ];
}

/** Commands that the lane allows, to carry an argument, a redirect or a free command. */
export function allowedCommands({ entries }: Lane): string[] {
  const allows = entries
    .filter((entry) => !isStrict(entry))
    .sort((a, b) => Number(b.pattern.text.endsWith("*")) - Number(a.pattern.text.endsWith("*")));
  const picked = [...allows.slice(0, EXAMPLES_TRIED), ...allows.slice(-EXAMPLES_TRIED)];
  return [...new Set([...picked.flatMap(({ pattern }) => examplesOf(pattern.text).slice(0, 1)), "true"])];
}

/** Lines in which `subject` is another spelling, or a free or an inner command. */
function disguises(subject: string, lane: Lane): string[] {
  const [program = "", ...rest] = subject.split(" ");
  const related = lane.entries
    .filter((entry) => !isStrict(entry))
    .flatMap(({ pattern }) => examplesOf(pattern.text))
    .filter((text) => text.includes(program));
  const openings = related.slice(0, EXAMPLES_TRIED).map((text) => text.slice(0, text.indexOf(program)));
  const withOptions = lookUp(GLOBAL_OPTIONS, program)
    ? ["-C x", "--x=x"].map((option) => [program, option, ...rest].join(" "))
    : [];
  const allowed = allowedCommands(lane).slice(0, 3);
  return [
    subject,
    ...withOptions,
    ...["/bin/", "X=x ", "./", ...openings].map((opening) => opening + subject),
    ...allowed.flatMap((line) => [`${line}; ${subject}`, `${subject} ${line}`]),
    ...related.slice(0, EXAMPLES_TRIED),
  ];
}

/** Whether, in the new policy, every command that could be spelled to meet this rule is as strict anyway. */
function isAsStrictAnyway(entry: Entry, verdict: Verdict, lane: Lane, { matters }: Comparison): boolean {
  if (matters(verdict, lastCatchAll(lane)?.verdict ?? "ask") || couldSkipCatchAll(entry, lane.entries)) return false;
  const live = lane.entries.slice(lane.entries.findLastIndex(({ rule }) => !isExplicit(rule)) + 1);
  return !live.some((other) => matters(verdict, other.rule.verdict) && couldMeet(entry, other));
}

/** A rule such as `git push *`, which meets a command wherever the options of `git push --force *` stand in it. */
function coversLead(cover: Entry, entry: Entry): boolean {
  const lead = leadOf(entry);
  const table = lookUp(GLOBAL_OPTIONS, lead[0]);
  const areOptionsDropped =
    lead.length === 2 &&
    table &&
    words(entry.pattern.text).every((word) => !table.valued.has(word) && !table.flags.has(word));
  return (
    (lead.length === 1 || Boolean(areOptionsDropped)) &&
    cover.pattern.text === `${lead.join(" ")} *` &&
    entry.pattern.text.startsWith(`${lead.join(" ")} `)
  );
}

function reorderings(example: string): string[] {
  const [program = "", ...rest] = example.split(" ");
  const [options, operands] = [
    rest.filter((word) => word.startsWith("-")),
    rest.filter((word) => !word.startsWith("-")),
  ];
  return [
    [...operands, "x", ...options],
    [...options, ...operands],
    [...operands, ...options],
    [...operands, ...options, "x"],
    [...rest].reverse(),
  ].map((order) => [program, ...order].join(" "));
}

function* movedOptionConcerns(before: Lane, after: Lane, comparison: Comparison): Generator<Concern> {
  const kept = new Set(after.entries.filter(isStrict).map(({ pattern }) => pattern.text));
  for (const [index, entry] of before.entries.entries()) {
    if (!isStrict(entry) || !namesOptions(entry.pattern) || kept.has(entry.pattern.text)) continue;
    const isShadowed = firstBetween([entry], before.entries.slice(index + 1), comparison.budget) === undefined;
    const deciders = before.entries.slice(isShadowed ? index + 1 : index).filter((later) => couldMeet(entry, later));
    const verdict = deciders.map(explicitVerdict).reduce(stricterOf, "allow");
    const cover = after.entries.findLastIndex((candidate) => coversLead(candidate, entry));
    const isCovered =
      cover !== -1 &&
      !after.entries
        .slice(cover)
        .some(
          (later) =>
            couldMeet(entry, later) && (comparison.matters(verdict, later.rule.verdict) || !isExplicit(later.rule)),
        );
    if (isCovered || !comparison.matters(verdict, "allow") || isAsStrictAnyway(entry, verdict, after, comparison))
      continue;
    yield {
      what: `${citeRule(entry.rule)} also met its options in other places`,
      probes: asProbes(examplesOf(entry.pattern.text).flatMap(reorderings)),
    };
  }
}

/** Stricter rules that a computed argument was checked against, and no longer is. */
function lostThreats({ before, after }: Pair, lane: Lane, { budget }: Comparison): Entry[] {
  const remaining = after.later.filter(isStrict);
  const kept = new Set(remaining.map(({ pattern }) => pattern.text));
  const isAllowed = after.entry?.rule.verdict === "allow";
  return before.later.filter((threat) => {
    if (
      !isStrict(threat) ||
      kept.has(threat.pattern.text) ||
      !couldMeet(threat, before.entry) ||
      !couldMeet(threat, after.entry)
    )
      return false;
    if (!isAllowed && !couldSkipCatchAll(threat, lane.entries)) return false;
    return namesOptions(threat.pattern)
      ? !remaining.some((cover) => coversLead(cover, threat))
      : firstBetween([threat], remaining, budget) !== undefined;
  });
}

function computedLines(threat: Entry, subjects: string[]): string[] {
  const starts = examplesOf(threat.pattern.text).flatMap((example) =>
    words(example).map((_, end, all) => all.slice(0, end + 1).join(" ")),
  );
  return [...starts, ...subjects].flatMap((start) => [`${start} "$X"`, `${start}"$X"`]);
}

/** Words by which the new winner lifts a doubt or vouches for an inner command, and the old one did not. */
function newlyNamed({ before, after }: Pair): string[] {
  const rule = after.entry?.rule;
  if (rule?.verdict !== "allow") return [];
  const named = couldRunOthers(after.entry)
    ? words(rule.pattern)
        .slice(1)
        .filter((word) => !hasWildcard(word))
    : [];
  const [program = ""] = leadOf(after.entry);
  const risky = couldRunOthers(after.entry) || lookUp(GLOBAL_OPTIONS, program) ? RISKY_OPTIONS : [];
  return [...named, ...risky].filter(
    (word) => ruleNames(rule, word) && !(before.entry && ruleNames(before.entry.rule, word)),
  );
}

const explicitVerdict = (entry: Entry | undefined): Verdict =>
  entry && isExplicit(entry.rule) ? entry.rule.verdict : "allow";

export function* commandConcerns(comparison: Comparison): Generator<Concern> {
  const { matters, budget } = comparison;
  const [before, after] = [comparison.before.lane(BASH), comparison.after.lane(BASH)];
  const asksMatter = matters("ask", "allow");
  // These make the least readable witnesses, so they come last.
  const computed: Concern[] = [];
  for (const pair of pairsOf(before, after)) {
    const [old, now] = [pair.before.entry, pair.after.entry];
    const isLifted =
      old &&
      matters(explicitVerdict(old), explicitVerdict(now)) &&
      !isAsStrictAnyway(old, old.rule.verdict, after, comparison);
    const couldPass = asksMatter && explicitVerdict(old) === "allow" && explicitVerdict(now) === "allow";
    const [threat] = couldPass ? lostThreats(pair, after, comparison) : [];
    const [named] = asksMatter || lastCatchAll(before)?.verdict === "deny" ? newlyNamed(pair) : [];
    const subjects = isLifted || threat || named ? subjectsOf(pair, impossibleSubjects(BASH), budget) : [];
    if (subjects.length === 0) continue;
    if (isLifted) {
      yield {
        what: `${citeRule(old.rule)} also applied to other spellings`,
        probes: asProbes(subjects.slice(0, 4).flatMap((subject) => disguises(subject, after))),
      };
    }
    if (threat) {
      const lines = computedLines(threat, subjects.slice(0, 4));
      const carried = allowedCommands(after)
        .slice(0, 2)
        .flatMap((line) => [...lines, 'true "$X"'].map((computed) => `${line}; ${computed}`));
      computed.push({
        what: `${citeRule(threat.rule)} also guarded computed arguments`,
        probes: asProbes([...lines, ...carried]),
      });
    }
    if (named && now) {
      const lines = subjects.flatMap((subject) => [subject, `${subject} x`, `${subject} x=x x`, `${subject} {} +`]);
      yield {
        what: `${citeRule(now.rule)} names ${named}, which can allow more than its own match`,
        probes: asProbes(lines),
      };
    }
  }
  yield* movedOptionConcerns(before, after, comparison);
  yield* computed;
}

// What a prompt is about, and the rule that a person would write to quiet it. `suggest` and a replay's summary share it.

import { remembered } from "../../base/bounded.ts";
import { shorten, words } from "../../base/text.ts";
import type { PathEffect } from "../../model/call.ts";
import { categoryNamed } from "../../model/categories.ts";
import { isCommandClass } from "../../model/classes.ts";
import type { Place } from "../../model/place.ts";
import { absolute, isWithin } from "../../model/place.ts";
import type { Rank } from "../../model/verdict.ts";
import { RANK } from "../../model/verdict.ts";
import { compile, hasWildcard, overlap } from "../../pattern/pattern.ts";
import type { Site } from "../../plan/context.ts";
import { siteAround } from "../../plan/context.ts";
import type { PathPart } from "../../plan/parts.ts";
import type { Plan } from "../../plan/plan.ts";
import { commandShape } from "../../policy/command-patterns.ts";
import type { JudgedPart, Judgement } from "../../policy/judge.ts";
import { keyProblem, patternProblem } from "../../policy/misspellings.ts";
import type { Policy, Rule } from "../../policy/rules.ts";
import { isExplicit, nameRule, namesNothing, rankOf, singlesOut } from "../../policy/rules.ts";
import { rulesInForce } from "../../policy/selection.ts";
import { isHarmless } from "../../policy/unprompted.ts";
import type { Topic } from "../../replay/overview.ts";
import type { PlannedCall } from "../../replay/results.ts";
import { createMasker } from "../../secrets/masker.ts";
import { DROPPED, holdsPlaceholder } from "../../secrets/names.ts";
import { commandTopic } from "./command-topic.ts";

const LONGEST_NAME = 60;
const TEMPORARY = ["/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders"];
/** Where other people's code is kept, on anyone's machine. */
const LIBRARIES =
  words(`~/go/pkg/mod ~/.cargo/registry ~/.cargo/git ~/.rustup ~/.m2/repository ~/.gradle/caches ~/.nuget/packages
  ~/.pub-cache ~/.local/share/mise /usr/include /usr/lib /usr/share /usr/local/go /usr/local/include /usr/local/lib /opt/homebrew /nix/store`);
const TOOL_RUNS_TEXT = /exec|eval|repl\b|shell|bash|terminal|stdin|script|sql|run_?(code|command)/i;

/** A rule such as `"/*": "ask"` is a catch-all in all but name. */
export const isBlanket = (rule: Rule): boolean => !singlesOut(rule) || (namesNothing(rule) && isExplicit(rule));

/** The folders outside the workspace that mean the same on anyone's machine, as a rule writes them. */
function sharedFolders(effect: PathEffect, { known }: Site): string[] {
  if (effect !== "read" && effect !== "look") return TEMPORARY;
  const skills = known.settings.flatMap((folder) => (/^\..*\/(skills|plugins)$/.test(folder) ? `~/${folder}` : []));
  return [...TEMPORARY, ...LIBRARIES, ...skills];
}

function pathTopic({ category, subject }: JudgedPart, { effect }: PathPart, site: Site): Topic {
  if (!subject.startsWith("/") || isWithin(subject, siteAround(subject, site).workspace))
    return { name: `${category} in the workspace`, category, pattern: "**" };
  const folder = sharedFolders(effect, site).find((one) => isWithin(subject, absolute(one, site)));
  return folder
    ? { name: `${category} ${folder}/`, category, pattern: `${folder}/**` }
    : { name: `${category} outside the workspace`, category, obstacle: "the paths belong to one machine" };
}

function subjectTopic(judged: JudgedPart, place: Site): Topic {
  const { category, subject, part } = judged;
  if (part?.source?.type === "command") return commandTopic(part.source);
  if (part?.source?.type === "path") return pathTopic(judged, part.source, place);
  if (category === "web_fetch" || category === "skill")
    return { name: `${category} ${subject}`, category, pattern: subject };
  if (!part?.source || categoryNamed(category) || TOOL_RUNS_TEXT.test(category))
    return { name: category, category, obstacle: "an allow would run any text" };
  return { name: category, category, pattern: "*" };
}

const masker = createMasker();

/** Why this rule would not do, although it is of the right size. */
function flawIn({ category, pattern = "" }: Topic, policy: Policy, place: Place): string | undefined {
  const literal = pattern.replace(/(^|[ /:])\*+$/, "");
  if (holdsPlaceholder(pattern) || pattern.includes(DROPPED) || masker.text(pattern) !== pattern)
    return "the rule would hold a secret";
  if (hasWildcard(literal + category) || keyProblem(category) || patternProblem(category, pattern))
    return "no pattern names it";
  if (category !== "bash" || isCommandClass(pattern)) return undefined;
  const own = compile(commandShape(pattern));
  const stands = (rule: Rule): boolean =>
    rankOf(rule) > RANK.ask && isExplicit(rule) && overlap(compile(commandShape(rule.pattern)), own);
  const rule = rulesInForce(policy, place, category).find(stands);
  return rule && `an allow would reach what ${nameRule(rule)} stops, on line ${rule.line}`;
}

/** Gives the topics of a call's parts from `least` up. Those that are alike are one object. */
export function topicFinder(policy: Policy): (plan: Plan, judgement: Judgement, least?: Rank) => Topic[] {
  const known = new Map<string, Topic>();

  function topicOf(judged: JudgedPart, place: Site): Topic {
    const { rule, doubt } = judged;
    const found = subjectTopic(judged, place);
    const isNamed = rule && rule.verdict !== "pass" && !isBlanket(rule);
    const given = doubt ?? (isNamed ? `${nameRule(rule)} asks, on line ${rule.line}` : found.obstacle);
    const key = `${found.name}\n${found.pattern}\n${given}`;
    return remembered(known, key, () => {
      const obstacle = given ?? flawIn(found, policy, place);
      const topic = obstacle === undefined ? found : { category: found.category, obstacle };
      return { ...topic, name: shorten(found.name, LONGEST_NAME) };
    });
  }

  return ({ context }, { parts }, least = RANK.ask) => [
    ...new Set(parts.filter(({ rank }) => rank >= least).map((part) => topicOf(part, context))),
  ];
}

/** Whether a person would see the call. One that the agent did not ask about is left to it, if it only looks. */
export const wouldPrompt = ({ plan, judgement, wasAsked }: PlannedCall): boolean =>
  judgement?.verdict === "ask" &&
  (wasAsked === true || judgement.rank > RANK.ask || !(plan.call.asksPerson || isHarmless(plan, judgement)));

/** A digest for a replay. */
export function promptTopics(policy: Policy): (call: PlannedCall) => Topic[] | undefined {
  const topicsOf = topicFinder(policy);
  return (call) => {
    if (!call.judgement || !wouldPrompt(call)) return undefined;
    // A plan or a question goes to the person under any policy.
    return call.plan.call.asksPerson ? [] : topicsOf(call.plan, call.judgement);
  };
}

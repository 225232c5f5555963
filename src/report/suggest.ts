// Suggestions are printed as a policy, with the evidence in comments, so that the output can be saved and used.

import { basename } from "node:path";
import type { Sighting } from "../authoring/suggest/evidence.ts";
import type { Suggestion, Suggestions } from "../authoring/suggest/suggest.ts";
import { groupBy } from "../base/group.ts";
import { count, printable, shorten } from "../base/text.ts";
import { inlineJson } from "./json.ts";

const SHOWN_EVIDENCE = 3;

const byCategory = (suggestions: readonly Suggestion[]): [string, Suggestion[]][] => [
  ...groupBy(suggestions, ({ category }) => category),
];

const actionOf = ({ action, reason }: Suggestion): unknown =>
  reason === undefined ? action : { verdict: action, reason };

function exampleLines(sightings: readonly Sighting[]): string[] {
  const distinct = [...new Map(sightings.map((sighting) => [sighting.subject, sighting])).values()];
  return distinct
    .slice(0, SHOWN_EVIDENCE)
    .map(({ subject, recording }) => `//   ${printable(`${shorten(subject, 80)} (${basename(recording)})`)}`);
}

function commentOn({ action, saves, evidence, rejected, runsProjectCode }: Suggestion): string[] {
  if (action === "ask" || action === "pass") return ["// Keeps the allows from reaching this."];
  if (saves + rejected.length === 0) return ["// Goes with another rule for this folder."];
  const unmarked = evidence.filter(({ approval }) => approval).length;
  const answered = `A person ${action === "allow" ? "allowed" : "rejected"}`;
  const ran = unmarked < saves ? `${answered} ${saves - unmarked}, and the rest ran` : "These ran";
  return [
    `// Saves ${count(saves, "prompt")}. ${unmarked > 0 ? `${ran} with no record of who approved` : answered}:`,
    ...exampleLines(evidence),
    ...(rejected.length > 0
      ? [`// It also allows ${count(rejected.length, "call")} that a person rejected:`, ...exampleLines(rejected)]
      : []),
    ...(runsProjectCode ? ["// It runs the project's own code, which the agent can edit."] : []),
  ];
}

export function trialSentence({ heldOut }: Suggestions): string {
  if (!heldOut) return "There are too few sessions to hold some out, and try the draft on those.";
  const { sessions, calls, prompts, left } = heldOut;
  const share = (amount: number): string => `${amount} (${((100 * amount) / calls).toFixed(1)}%)`;
  return `The newest ${count(sessions, "session")} ${sessions === 1 ? "was" : "were"} held out. Of ${count(calls, "call")} there, ${share(prompts)} prompt without the draft, and ${share(left)} with it.`;
}

export function suggestText(result: Suggestions, countsRuns = false): string {
  const { suggestions, prompts, saved, contested } = result;
  const ruleLines = (rule: Suggestion, isLast: boolean): string[] => [
    ...commentOn(rule),
    `${inlineJson(rule.pattern)}: ${inlineJson(actionOf(rule))}${isLast ? "" : ","}`,
  ];
  const categories = byCategory(suggestions).flatMap(([category, rules], index, all) => [
    `    ${inlineJson(category)}: {`,
    ...rules.flatMap((rule) => ruleLines(rule, rule === rules.at(-1))).map((line) => `      ${line}`),
    index === all.length - 1 ? "    }" : "    },",
  ]);
  const heading = [
    `// Drafted from what people answered${countsRuns ? ", and from what ran" : ""}. Together, these rules would have saved ${saved} of ${count(prompts, "prompt")}.`,
    `// ${trialSentence(result)}`,
    ...contested.map(
      ({ category, pattern }) =>
        `// Left out, since people often rejected such calls: ${printable(category)} ${inlineJson(pattern)}`,
    ),
    "// Read each rule before you keep it.",
  ];
  return [...heading, "{", '  "permission": {', ...categories, "  }", "}\n"].join("\n");
}

/** Also a policy: keys beside `permission` are ignored. */
export function suggestJson(result: Suggestions): object {
  const permission = byCategory(result.suggestions).map(([category, rules]) => [
    category,
    Object.fromEntries(rules.map((rule) => [rule.pattern, actionOf(rule)])),
  ]);
  return { permission: Object.fromEntries(permission), ...result };
}

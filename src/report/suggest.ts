// Suggestions are printed as a policy, with the evidence in comments, so that the output can be saved and used.
import { basename } from "node:path";
import type { Suggestion, Suggestions } from "../authoring/suggest.ts";
import { count, printable, shorten } from "../base/text.ts";

const SHOWN_EVIDENCE = 3;

const quote = (text: string): string => printable(JSON.stringify(text));

function byCategory(suggestions: readonly Suggestion[]): [string, Suggestion[]][] {
  return [...new Set(suggestions.map(({ category }) => category))].map((category) => [
    category,
    suggestions.filter((suggestion) => suggestion.category === category),
  ]);
}

function ruleLines({ pattern, action, saves, evidence }: Suggestion, isLast: boolean): string[] {
  const calls = [...new Map(evidence.map((sighting) => [sighting.subject, sighting])).values()]
    .slice(0, SHOWN_EVIDENCE)
    .map(({ subject, recording }) => `//   ${printable(`${shorten(subject, 80)} (${basename(recording)})`)}`);
  const unmarked = evidence.filter(({ approval }) => approval).length;
  const answered = `A person ${action === "allow" ? "allowed" : "rejected"}`;
  const ran = unmarked < saves ? `${answered} ${saves - unmarked}, and the rest ran` : "These ran";
  return [
    action === "ask"
      ? "// Keeps @readonly from showing these files unasked."
      : `// Saves ${count(saves, "prompt")}. ${unmarked > 0 ? `${ran} with no record of who approved` : answered}:`,
    ...calls,
    `${quote(pattern)}: "${action}"${isLast ? "" : ","}`,
  ];
}

export function suggestText({ suggestions, prompts, saved }: Suggestions, countsRuns = false): string {
  const categories = byCategory(suggestions).flatMap(([category, rules], index, all) => [
    `    ${quote(category)}: {`,
    ...rules.flatMap((rule) => ruleLines(rule, rule === rules.at(-1))).map((line) => `      ${line}`),
    index === all.length - 1 ? "    }" : "    },",
  ]);
  const heading = [
    `// Drafted from what people answered${countsRuns ? ", and from what ran" : ""}. Together, these rules would have saved ${saved} of ${count(prompts, "prompt")}.`,
    "// Read each before you keep it. What no rule matches is asked about.",
  ];
  return [...heading, "{", '  "permission": {', ...categories, "  }", "}\n"].join("\n");
}

/** Also a policy: keys beside `permission` are ignored. */
export function suggestJson(result: Suggestions): object {
  const permission = byCategory(result.suggestions).map(([category, rules]) => [
    category,
    Object.fromEntries(rules.map(({ pattern, action }) => [pattern, action])),
  ]);
  return { permission: Object.fromEntries(permission), ...result };
}

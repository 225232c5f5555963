// An import is printed as a policy, with each rule's origin in a comment.

import type { Origin } from "../agents/rule-reader.ts";
import type { ImportedRule, Note } from "../authoring/import/entries.ts";
import type { ImportedPolicy } from "../authoring/import/import.ts";
import type { Section } from "../authoring/import/sections.ts";
import { printable, shorten } from "../base/text.ts";
import { inlineJson } from "./json.ts";

export interface Naming {
  file(path: string): string;
  /** Settings often hold a token in some remembered command. */
  mask(text: string): string;
}

const LONGEST_QUOTE = 120;
const SHOWN_ORIGINS = 3;

/** A JSON member or item of several lines. The comma goes before the comment on its last. */
interface Block {
  lines: string[];
  comment?: string;
}

function originText({ file, line, written }: Origin, naming: Naming): string {
  const place = line === undefined ? naming.file(file) : `${naming.file(file)}:${line}`;
  return `${place}: ${shorten(naming.mask(written), LONGEST_QUOTE)}`;
}

export function noteText({ origin, outcome, why, by }: Note, naming: Naming): string {
  const cause = by ? ` (${originText(by, naming)})` : "";
  return `${originText(origin, naming)} → ${outcome}: ${naming.mask(why)}${cause}.`;
}

function enclose(opening: string, blocks: readonly Block[], closing = "}"): Block {
  const inner = blocks.flatMap(({ lines, comment }, index) => {
    const end = (index < blocks.length - 1 ? "," : "") + (comment ? ` // ${printable(comment)}` : "");
    return lines.map((line, at) => `  ${line}${at === lines.length - 1 ? end : ""}`);
  });
  return { lines: [opening, ...inner, closing] };
}

function commented(line: string, { origins }: ImportedRule, naming: Naming): Block {
  const others = origins.length - SHOWN_ORIGINS;
  const shown = origins.slice(0, SHOWN_ORIGINS).map((origin) => originText(origin, naming));
  return { lines: [line], comment: [...shown, ...(others > 0 ? [`and ${others} more`] : [])].join("; ") };
}

function permissionBlock(sections: readonly Section[], naming: Naming): Block {
  const rule = (name: string, entry: ImportedRule): Block => {
    const { verdict, reason } = entry;
    const action = reason ? `{ "verdict": "${verdict}", "reason": ${inlineJson(reason)} }` : `"${verdict}"`;
    return commented(`${inlineJson(name)}: ${action}`, entry, naming);
  };
  const blocks = sections.map(({ key, entries }) => {
    const [first] = entries;
    if (entries.length === 1 && first?.pattern === "*") return rule(key, first);
    return enclose(
      `${inlineJson(key)}: {`,
      entries.map((entry) => rule(entry.pattern, entry)),
    );
  });
  return enclose('"permission": {', blocks);
}

function exactBlock(entry: ImportedRule, naming: Naming): Block {
  const { tool, input, cwd } = entry.exact ?? {};
  return commented(
    inlineJson({ id: entry.pattern, action: entry.verdict, tool, arguments: input, cwd }),
    entry,
    naming,
  );
}

export function importText(policy: ImportedPolicy, naming: Naming): string {
  const { sources, sections, workspaces, exact, isLocked, notes } = policy;
  const heading = [
    "Imported by `acp-fx policy import` from:",
    ...sources.map(({ file, name }) => `  ${naming.file(file)} (${name})`),
    "The last match wins. What no rule matches is asked about.",
    ...(notes.length > 0
      ? ["", "Not carried over exactly:", ...notes.map((note) => `  ${noteText(note, naming)}`)]
      : []),
  ];
  const roots = workspaces.map(({ root, sections: own }) =>
    enclose(`${inlineJson(root)}: {`, [permissionBlock(own, naming)]),
  );
  const remembered = exact.map((entry) => exactBlock(entry, naming));
  const { lines } = enclose("{", [
    ...(isLocked ? [{ lines: ['"locked": true'] }] : []),
    permissionBlock(sections, naming),
    ...(roots.length > 0 ? [enclose('"workspaces": {', roots)] : []),
    ...(remembered.length > 0 ? [enclose('"exact": [', remembered, "]")] : []),
  ]);
  return [...heading.map((line) => `// ${printable(line)}`.trimEnd()), ...lines, ""].join("\n");
}

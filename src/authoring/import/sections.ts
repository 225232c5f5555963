// Rules in order, as a JSON object would hold them: each key once, and each pattern once under it.
import { isExplicit } from "../../policy/rules.ts";
import type { ImportedRule } from "./entries.ts";
import { meet } from "./reach.ts";

export interface Section {
  key: string;
  entries: ImportedRule[];
}

const canSwap = (a: ImportedRule, b: ImportedRule): boolean =>
  (a.verdict === b.verdict && isExplicit(a) === isExplicit(b) && a.key !== "kind" && b.key !== "kind") || !meet(a, b);

/** Of two rules with one pattern only the later decides. If they agree, it has both origins. */
function withoutRepeats(entries: readonly ImportedRule[]): ImportedRule[] {
  const last = new Map<string, ImportedRule>();
  for (const entry of entries) {
    const name = JSON.stringify([entry.key, entry.pattern]);
    const earlier = last.get(name);
    last.delete(name);
    const origins = [...new Set([...(earlier?.origins ?? []), ...entry.origins])];
    last.set(
      name,
      earlier?.verdict === entry.verdict ? { ...entry, origins, reason: entry.reason ?? earlier.reason } : entry,
    );
  }
  return [...last.values()];
}

/** A key stands twice only where the rules of another, such as `*`, have to come between its own. */
export function sectionsOf(entries: readonly ImportedRule[]): Section[] {
  const sections: Section[] = [];
  for (const entry of withoutRepeats(entries)) {
    const at = sections.findLastIndex(({ key }) => key === entry.key);
    const own = sections[at];
    const canPassLater = (one: ImportedRule): boolean =>
      sections.slice(at + 1).every((section) => section.entries.every((other) => canSwap(one, other)));
    if (own && canPassLater(entry)) own.entries.push(entry);
    else {
      const moved = own?.entries.every(canPassLater) ? sections.splice(at, 1) : [];
      sections.push({ key: entry.key, entries: [...(moved[0]?.entries ?? []), entry] });
    }
  }
  return sections;
}

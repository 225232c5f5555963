// Puts the rules of several lists into one, in which the last match is never looser than any list's own.
//
// It is enough that each rule comes before every stricter one that it meets, unless that one's own list overrides it
// there. Where the exceptions of two lists cannot both be kept so, one of them is lost, which is only stricter.
import { isStricter, stricterOf, VERDICTS, type Verdict } from "../../model/verdict.ts";
import { isExplicit } from "../../policy/rules.ts";
import type { ImportedRule, Note } from "./entries.ts";
import { covers, indexRules, meet } from "./reach.ts";

export interface Merged {
  entries: ImportedRule[];
  notes: Note[];
}

interface Relations {
  /** The stricter rules that must come after this one. */
  overriding: ImportedRule[];
  /** The stricter rules before it in its own list, which it should follow. */
  exceptionTo: ImportedRule[];
}

const follows = (a: ImportedRule, b: ImportedRule): boolean =>
  a.list !== undefined && a.list === b.list && a.position > b.position;

function relate(entries: readonly ImportedRule[]): Map<ImportedRule, Relations> {
  const strict = entries.filter(({ verdict }) => verdict !== "allow");
  const near = indexRules(strict);
  const meeting = entries.map((entry) => {
    const stricter = near(entry).filter((other) => isStricter(other.verdict, entry.verdict) && meet(entry, other));
    return { entry, stricter, exceptionTo: entry.isWidened ? [] : stricter.filter((other) => follows(entry, other)) };
  });
  const exceptions = new Map(strict.map((entry): [ImportedRule, ImportedRule[]] => [entry, []]));
  for (const { entry, exceptionTo } of meeting) for (const other of exceptionTo) exceptions.get(other)?.push(entry);
  return new Map(
    meeting.map(({ entry, stricter, exceptionTo }) => {
      // A deny under `read` or `edit` reaches other categories, where only a rule under that very key lifts it.
      const standsIn = (exception: ImportedRule, other: ImportedRule): boolean =>
        !follows(exception, entry) &&
        (exception.key === other.key || entry.key !== other.key) &&
        covers(exception, entry);
      const yields = (other: ImportedRule): boolean =>
        exceptionTo.includes(other) || (exceptions.get(other) ?? []).some((exception) => standsIn(exception, other));
      return [entry, { exceptionTo, overriding: stricter.filter((other) => !yields(other)) }];
    }),
  );
}

function overridden({ origins }: ImportedRule, { origins: [by] }: ImportedRule, why = "a stricter rule wins"): Note[] {
  return origins.flatMap((origin) => (origin.line === undefined ? [] : { origin, outcome: "overridden", why, by }));
}

/** A rule that a stricter one covers either goes, or takes that one's verdict. */
function settleCovered(entries: readonly ImportedRule[], notes: Note[]): ImportedRule[] {
  const relations = relate(entries);
  return entries.flatMap((entry) => {
    const { overriding, exceptionTo } = relations.get(entry) as Relations;
    const covering = overriding.filter((other) => covers(other, entry));
    // An explicit rule also guards what a command reads or writes, and a catch-all after it would hide that.
    const catchAll = covering.find((other) => !isExplicit(other) && !follows(other, entry));
    const isGuard = catchAll && entry.verdict === "ask" && isExplicit(entry);
    const hasExceptionHere = (other: ImportedRule): boolean =>
      entries.some(
        (one) => !follows(other, entry) && relations.get(one)?.exceptionTo.includes(other) && meet(one, entry),
      );
    const by = isGuard ? catchAll : covering.find((other) => !hasExceptionHere(other));
    if (!by) return entry;
    notes.push(...overridden(entry, by));
    const isStillException = !follows(by, entry) && exceptionTo.some(({ verdict }) => isStricter(verdict, by.verdict));
    const raised = { ...entry, verdict: by.verdict };
    // A path pattern can match more once it no longer allows, and an exception must not grow.
    return isGuard || (isStillException && covers(entry, raised)) ? raised : [];
  });
}

/** The order to keep where none is needed: allows, asks, then denies, with each list as it stands, and workspaces last. */
function preferredOrder(entries: readonly ImportedRule[]): ImportedRule[] {
  const strictestSoFar = new Map<number | undefined, Verdict>();
  const ranked = entries.map((entry) => {
    const { list, verdict, workspace } = entry;
    const level = list === undefined ? verdict : stricterOf(strictestSoFar.get(list) ?? verdict, verdict);
    strictestSoFar.set(list, level);
    const withinLevel = list !== undefined ? 0 : isExplicit(entry) ? 2 : 1;
    return { entry, rank: (workspace === undefined ? 0 : 100) + 10 * VERDICTS.indexOf(level) + withinLevel };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}

/** For each rule, those that must come before it, and those that should. */
function predecessors(
  entries: readonly ImportedRule[],
): Map<ImportedRule, { must: Set<ImportedRule>; should: Set<ImportedRule> }> {
  const relations = relate(entries);
  const catchAlls = entries.filter((entry) => !isExplicit(entry));
  const before = new Map(
    entries.map((entry) => {
      const hides = (other: ImportedRule): boolean =>
        other.verdict === entry.verdict && !follows(other, entry) && meet(other, entry);
      const must = entry.verdict !== "allow" && isExplicit(entry) ? catchAlls.filter(hides) : [];
      return [entry, { must: new Set(must), should: new Set(relations.get(entry)?.exceptionTo) }];
    }),
  );
  for (const [entry, { overriding }] of relations) for (const other of overriding) before.get(other)?.must.add(entry);
  return before;
}

function inOrder(entries: readonly ImportedRule[], notes: Note[]): ImportedRule[] {
  const waiting = predecessors(preferredOrder(entries));
  const ordered: ImportedRule[] = [];

  /** Every circle holds an exception, since all that must come first is looser, or a catch-all. */
  function breakCircle(): void {
    const path: ImportedRule[] = [];
    let entry = waiting.keys().next().value as ImportedRule;
    while (!path.includes(entry)) {
      path.push(entry);
      const { must = [], should = [] } = waiting.get(entry) ?? {};
      entry = [...must, ...should][0] as ImportedRule;
    }
    const circle = [...path.slice(path.indexOf(entry)), entry];
    const at = circle.findIndex((one, index) => waiting.get(one)?.should.has(circle[index + 1] as ImportedRule));
    const [exception, rule] = circle.slice(at) as [ImportedRule, ImportedRule];
    waiting.get(exception)?.should.delete(rule);
    const by = circle[at === 0 ? circle.length - 2 : at - 1] as ImportedRule;
    notes.push(...overridden(exception, by, "no order lets it stay an exception, and a stricter rule wins"));
  }

  function nextReady(): ImportedRule | undefined {
    for (const [entry, { must, should }] of waiting) if (must.size + should.size === 0) return entry;
    return undefined;
  }

  while (waiting.size > 0) {
    const entry = nextReady();
    if (!entry) {
      breakCircle();
      continue;
    }
    ordered.push(entry);
    waiting.delete(entry);
    for (const { must, should } of waiting.values()) {
      must.delete(entry);
      should.delete(entry);
    }
  }
  return ordered;
}

/** Lint would call these dead. Without an allow nothing is looser, so it need only be dead in a place like most. */
function withoutDead(entries: readonly ImportedRule[], notes: Note[]): ImportedRule[] {
  const places = new Map(entries.map((entry, index) => [entry, index]));
  const near = indexRules(entries.filter(({ verdict }) => verdict !== "allow"));
  return entries.filter((entry, index) => {
    const shadows = (other: ImportedRule): boolean =>
      (places.get(other) ?? 0) > index &&
      isStricter(other.verdict, entry.verdict) &&
      covers(other, entry, entry.verdict === "allow" ? "usually" : "anywhere");
    const by = near(entry).find(shadows);
    if (by) notes.push(...overridden(entry, by));
    return !by;
  });
}

/** `entries` are in the order of their positions. */
export function merge(entries: readonly ImportedRule[]): Merged {
  const notes: Note[] = [];
  return { entries: withoutDead(inOrder(settleCovered(entries, notes), notes), notes), notes };
}

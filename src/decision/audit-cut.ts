// An entry keeps what a rule is likely to look at, up to a limit. It says what it lost, so that a replay can tell.
import { canonicalJson, mapStrings, tryParseJson } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { DROPPED } from "../secrets/names.ts";
import type { AuditEntry } from "./audit-entry.ts";

/** In characters. A label is a text that only people read. */
const LONGEST = { argument: 500, arguments: 4000, label: 2000, call: 32_000 };
const KEPT_OF_LABEL = 200;
/** How much of a subject a reason quotes. */
const QUOTED = 100;

/** A tool's arguments, without the long ones and without prompts. In `isTalk`, any sentence is one. */
function fewerArguments(json: string, isTalk: boolean): string {
  if (!/^[{["]/.test(json) || tryParseJson(json) === undefined) return json;
  let hasDropped = false;
  const kept: unknown = JSON.parse(json, (key, value: unknown) => {
    const drops =
      typeof value === "string"
        ? value.length > LONGEST.argument || key === "prompt" || (isTalk && /\s/.test(value))
        : JSON.stringify(value).length > LONGEST.arguments;
    hasDropped ||= drops;
    return drops ? DROPPED : value;
  });
  return hasDropped ? canonicalJson(kept) : json;
}

/** It ends between words, since half a secret would not be masked. */
const startOf = (text: string): string => text.slice(0, KEPT_OF_LABEL).replace(/\S*$/, "") + DROPPED;

export function cutEntry(entry: AuditEntry): object {
  const call = "call" in entry ? entry.call : undefined;
  const subject = "subject" in entry ? entry.subject : undefined;
  const isTalk = Boolean(call?.isBookkeeping || call?.asksPerson);
  const named = call ? call.operations.flatMap((one) => (one.type === "named" ? one.subject : [])) : [subject ?? ""];
  const changes = named.map((json) => [json, fewerArguments(json, isTalk)] as const).filter(([a, b]) => a !== b);
  if (changes.length === 0 && JSON.stringify(entry).length <= LONGEST.label) return entry;
  const withFewerArguments = (text: string): string =>
    changes.reduce(
      (rest, [json, fewer]) =>
        rest
          .split(json)
          .join(fewer)
          .replace(shorten(json, QUOTED), () => shorten(fewer, QUOTED)),
      text,
    );

  const operations = call && mapStrings(call.operations, withFewerArguments);
  // A decision is replayed from its `call`, and any other entry from its subject.
  const isTooLong = JSON.stringify(operations ?? withFewerArguments(subject ?? "")).length > LONGEST.call;
  let hasLost = changes.length > 0;
  const kept = mapStrings({ ...entry, call: call && { ...call, operations: [] } }, (given, key) => {
    const text = withFewerArguments(given);
    const isLabel = key === "title" || key === "reason" || (key === "subject" && (call || isTooLong));
    if (text.length <= (isLabel ? LONGEST.label : LONGEST.call)) return text;
    hasLost = true;
    return startOf(text);
  });
  const unknown = { type: "unknown", category: "category" in kept && kept.category, why: "it is too long for the log" };
  return {
    ...kept,
    call: kept.call && { ...kept.call, operations: isTooLong ? [unknown] : operations },
    cut: isTooLong ? "call" : hasLost ? "text" : undefined,
  };
}

import type { JsonObject } from "../base/json.ts";
import { type Call, categoryOf } from "../model/call.ts";
import { absolute, type Place } from "../model/place.ts";
import { ALL_PATH_KEYS } from "./files.ts";

/** Arguments that an operation already holds, or that differ between two runs of the same call. */
const NOT_DETAILS = new Set([
  ...ALL_PATH_KEYS,
  ...["command", "cmd", "args", "cwd", "workdir", "url", "urls", "description", "reason"],
  ...["call_id", "turn_id", "process_id", "started_at_ms", "parsed_cmd", "available_decisions"],
  "proposed_execpolicy_amendment",
]);

/** The arguments that say more than the call's command, paths or URL do: a file's new content, say. */
export function detailsOf(call: Call): JsonObject {
  const isDetail = ([key, value]: [string, unknown]): boolean =>
    !NOT_DETAILS.has(key) && value !== null && value !== undefined && !(key === "action" && value === "exec");
  return Object.fromEntries(Object.entries(call.input).filter(isDetail));
}

/** What a call does, as text that is equal however an agent spells it. */
export function targetsOf(call: Call, place: Place): string[] {
  const targets = call.operations.map((operation) => {
    switch (operation.type) {
      case "command":
        return ["bash", operation.script.trim(), operation.doubt !== undefined];
      case "path":
        return [operation.category, absolute(operation.path.trim(), place), operation.effect];
      case "url":
        return ["web_fetch", operation.url];
      case "named":
      case "escalation":
        return [categoryOf(operation), operation.subject];
      default:
        return [operation.category];
    }
  });
  return [...new Set(targets.map((target) => JSON.stringify(target)))];
}

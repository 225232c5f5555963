import { asObject, isObject } from "../../base/json.ts";
import { changeOperations, withOtherPaths } from "../../calls/files.ts";
import { buildCall, readGenericCall } from "../../calls/generic.ts";
import type { Operation } from "../../model/call.ts";
import { type Dialect, READ_CATEGORIES } from "../dialect.ts";

/** A move's source is named nowhere but in the key of its change. */
function patchOperations([path, value]: [string, unknown]): Operation[] {
  const { type, move_path: destination, unified_diff: diff } = asObject(value);
  if (type !== "update") return changeOperations(type, path);
  if (destination === null || destination === undefined) return changeOperations("modify", path);
  return [...changeOperations("move", destination, path), ...(diff ? changeOperations("modify", destination) : [])];
}

export const codex: Dialect = {
  id: "codex",
  name: "Codex",
  recognises: /codex-acp$/,
  readCall(toolCall) {
    const { changes, command } = asObject(toolCall.rawInput);
    if (!isObject(changes) || command !== undefined || Object.keys(changes).length === 0)
      return readGenericCall(toolCall);
    return buildCall(toolCall, withOtherPaths(Object.entries(changes).flatMap(patchOperations), "edit", toolCall));
  },
  askingModes: ["read-only"],
  // A patch is reported as in progress before the request for it.
  showsRun: ({ status }, { kind }) => status === "completed" || (status === "in_progress" && kind !== "edit"),
  blindSpots: [
    {
      categories: ["bash", ...READ_CATEGORIES],
      mend: "it asks only for commands that leave its sandbox, so keep that sandbox read-only",
    },
  ],
};

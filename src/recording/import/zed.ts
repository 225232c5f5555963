// What the copy button of Zed's ACP log view gives. Its `_type` is wrong in some versions, so it is not read.

import { otherSide, type Side } from "../../acp/frames.ts";
import { encodeText } from "../../base/bytes.ts";
import { asObject, asString, isTooDeep, type JsonObject } from "../../base/json.ts";
import type { SessionRecord } from "../records.ts";
import { ASKED_BY_AGENT, failAt, type Importer } from "./importer.ts";

const SENDERS = new Map<unknown, Side>([
  ["outgoing", "client"],
  ["incoming", "agent"],
]);

/** In place of the method, on a response whose request Zed did not see. */
const UNPAIRED = "[unrecognized response]";

/** The whole log is a list, and one copied row an object. */
const rowsOf = (json: unknown): unknown[] => (Array.isArray(json) ? json : [json]);

/** A response carries its request's method, so only its direction tells it from the request. */
function isResponse(from: Side, id: unknown, method: string | undefined, open: Set<string>): boolean {
  if (method === undefined || method === UNPAIRED) return true;
  if (!method.startsWith("_")) return ASKED_BY_AGENT.test(method) === (from === "client");
  if (open.delete(JSON.stringify([otherSide(from), id, method]))) return true;
  open.add(JSON.stringify([from, id, method]));
  return false;
}

function toMessage({ id, method, params }: JsonObject, from: Side, open: Set<string>): JsonObject {
  if (id === null || id === undefined) return { method, params };
  if (!isResponse(from, id, asString(method), open)) return { id, method, params };
  const { code, message } = asObject(params);
  return typeof code === "number" && typeof message === "string"
    ? { id, error: params }
    : { id, result: params ?? null };
}

export const zed: Importer = {
  name: "Zed log",
  recognises: ({ json }) => "_direction" in asObject(rowsOf(json)[0]),
  read(log) {
    const open = new Set<string>();
    return rowsOf(log.json).map((item, index): SessionRecord => {
      const row = asObject(item);
      if (isTooDeep(row)) failAt(log, "", "a message is nested too deeply to read. Remove it");
      if (row._direction === "stderr" || row._type === "stderr" || "stderr" in row) {
        const text = row.stderr ?? row.params ?? "";
        return { type: "stderr", t: 0, raw: encodeText(`${asString(text) ?? JSON.stringify(text)}\n`) };
      }
      const from =
        SENDERS.get(row._direction) ??
        failAt(log, `: row ${index + 1}`, '"_direction" is not "incoming" or "outgoing". Mend or remove the row');
      return {
        type: "frame",
        t: 0,
        from,
        raw: encodeText(JSON.stringify({ jsonrpc: "2.0", ...toMessage(row, from, open) })),
      };
    });
  },
  lacks: ["times", "the frames' exact bytes"],
};

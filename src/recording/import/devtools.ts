import type { Side } from "../../acp/frames.ts";
import { encodeText } from "../../base/bytes.ts";
import { asArray, asObject } from "../../base/json.ts";
import type { SessionRecord } from "../records.ts";
import { failAt, type Importer } from "./importer.ts";

const SENDERS = new Map<unknown, Side>([
  ["editor-to-agent", "client"],
  ["agent-to-editor", "agent"],
]);

export const devtools: Importer = {
  name: "acp-devtools export",
  recognises: ({ json }) => "version" in asObject(json) && Array.isArray(asObject(json).messages),
  read: (log) =>
    asArray(asObject(log.json).messages).map((item, index): SessionRecord => {
      const { timestamp, direction, raw } = asObject(item);
      const from = SENDERS.get(direction);
      if (!from || typeof raw !== "string")
        return failAt(
          log,
          `: message ${index + 1}`,
          'expected a "direction" and a "raw" frame. Mend or remove the message',
        );
      return {
        type: "frame",
        t: typeof timestamp === "number" ? timestamp : 0,
        from,
        raw: encodeText(raw.replace(/\n$/, "")),
      };
    }),
  lacks: [],
};

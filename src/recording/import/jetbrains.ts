import { encodeText } from "../../base/bytes.ts";
import type { SessionRecord } from "../records.ts";
import type { Importer } from "./importer.ts";

const ENTRY = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)[,.](\d{3}) [^\n]{0,200}?AcpTransport - (IN|OUT): ([^\n]*)/;

export const jetbrains: Importer = {
  name: "JetBrains transport log",
  recognises: ({ text }) => /AcpTransport - (IN|OUT): /.test(text),
  read: ({ text }) =>
    text.split("\n").flatMap((line): SessionRecord[] => {
      const [, day, time, milliseconds, direction, frame] = ENTRY.exec(line) ?? [];
      if (frame === undefined) return [];
      const t = Date.parse(`${day}T${time}.${milliseconds}Z`) || 0;
      return [{ type: "frame", t, from: direction === "OUT" ? "client" : "agent", raw: encodeText(frame.trimEnd()) }];
    }),
  lacks: ["a time zone (taken as UTC)"],
};

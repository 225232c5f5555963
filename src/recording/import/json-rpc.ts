// Bare JSON-RPC messages with both directions mixed, as acpx logs and exports them.

import { otherSide, type Side } from "../../acp/frames.ts";
import {
  type Message,
  PERMISSION_METHOD,
  parseMessages,
  type Request,
  type Response,
  UPDATE_METHOD,
} from "../../acp/messages.ts";
import { encodeText } from "../../base/bytes.ts";
import { asObject, asString, isObject } from "../../base/json.ts";
import { childrenOf, memberSpan } from "../../base/json-text.ts";
import type { SessionRecord } from "../records.ts";
import { ASKED_BY_AGENT, type Importer, jsonLines, type Log } from "./importer.ts";

const JOURNAL_SCHEMA = "acpx.session.journal.v1";

/** Ids collide between the directions, so the result's shape picks the request; failing that, the latest does. */
function takeRequest(open: (Request & { from: Side })[], { id, result }: Response): Side {
  const method =
    "outcome" in asObject(result) ? PERMISSION_METHOD : "stopReason" in asObject(result) ? "session/prompt" : undefined;
  const index = open.findLastIndex(
    (request) => request.id.key === id.key && (method === undefined || request.method === method),
  );
  return (
    (index === -1 ? undefined : open.splice(index, 1)[0]?.from) ?? (method === PERMISSION_METHOD ? "agent" : "client")
  );
}

function directed(texts: string[], log: Log): SessionRecord[] {
  const open: (Request & { from: Side })[] = [];
  let guessed = 0;
  const senderOf = (message: Message): Side => {
    if (message.type === "other") return "agent";
    if (message.type === "response") return otherSide(takeRequest(open, message));
    const isEitherWay = /^[_$]/.test(message.method);
    if (isEitherWay) guessed++;
    const from =
      isEitherWay || message.method === UPDATE_METHOD || ASKED_BY_AGENT.test(message.method) ? "agent" : "client";
    if (message.type === "request" && open.push({ ...message, from }) > 1000) open.shift();
    return from;
  };
  const records = texts.map(
    (text): SessionRecord => ({
      type: "frame",
      t: 0,
      from: parseMessages(text).map(senderOf)[0] ?? "agent",
      raw: encodeText(text),
    }),
  );
  if (guessed > 0) log.note(`extension messages (${guessed}) could be from either side, and were taken as the agent's`);
  return records;
}

const isMessage = (value: unknown): boolean =>
  isObject(value) && ("jsonrpc" in value || value.schema === JOURNAL_SCHEMA);

export const jsonRpcLines: Importer = {
  name: "JSON-RPC lines",
  recognises: ({ firstObject }) => isMessage(firstObject),
  read(log) {
    const lines = jsonLines(log).filter(({ value }) => asObject(value).schema !== JOURNAL_SCHEMA);
    const messages = lines.filter(({ value }) => [value].flat().some(isMessage));
    const stray = lines.find(({ value }) => ![value].flat().some(isMessage));
    if (stray)
      log.note(
        `lines that are not JSON-RPC (${lines.length - messages.length}, from line ${stray.number}) were left out`,
      );
    return directed(
      messages.map(({ text }) => text),
      log,
    );
  },
  lacks: ["times", "directions (worked out from the methods)"],
};

export const acpxExport: Importer = {
  name: "acpx export",
  recognises: ({ json }) => "format_version" in asObject(json) && Array.isArray(asObject(json).history),
  read(log) {
    // Cut from the text, so that an id above 2^53 keeps its digits. JSON has raw line breaks only between tokens.
    const { start, end } = memberSpan(log.text, "history") ?? {};
    const history = log.text.slice(start, end);
    const texts = childrenOf(history).map((child) =>
      history
        .slice(child.start, child.end)
        .replace(/\r?\n\s*/g, "")
        .trim(),
    );
    return directed(texts, log);
  },
  saysGoverned({ json }) {
    const [proxy = ""] = (asString(asObject(asObject(json).session).agent) ?? "").split(" -- ");
    return /\bacp-fx\b.* --(policy|gateway)\b/.test(proxy) && !proxy.includes(" --shadow");
  },
  lacks: jsonRpcLines.lacks,
};

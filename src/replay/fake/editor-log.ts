// An editor's log of a governed session shows acp-fx's notices as the agent's words, and lacks the requests that acp-fx
// answered. This turns it back into what the proxy would have recorded.

import { PERMISSION_METHOD, parseFrame, resultText, updateOf } from "../../acp/messages.ts";
import { toolCallOf } from "../../acp/permission.ts";
import { type CallTracker, createCallTracker, type TrackedCall } from "../../acp/tracker.ts";
import { dialectOf, findAgent } from "../../agents/registry.ts";
import { encodeText } from "../../base/bytes.ts";
import { asObject, asString } from "../../base/json.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import { QUESTION_OPTIONS } from "../../governor/hook-question.ts";
import { noticeIn } from "../../recording/import/behind-proxy.ts";
import type { SessionRecord } from "../../recording/records.ts";

function* requestAndAnswer(t: number, sessionId: unknown, call: TrackedCall, answer: string): Generator<SessionRecord> {
  const id = `acp-fx-restored-${call.fields.toolCallId}`;
  const params = { sessionId, toolCall: call.fields, options: QUESTION_OPTIONS };
  const request = JSON.stringify({ jsonrpc: "2.0", id, method: PERMISSION_METHOD, params });
  const response = resultText({ text: JSON.stringify(id) }, { outcome: { outcome: "selected", optionId: answer } });
  yield { type: "frame", t, from: "agent", raw: encodeText(request) };
  yield { type: "sent", t, to: "agent", raw: encodeText(response) };
}

/** `unasked` has the ids of the calls that did run with no request. */
export function* asProxyRecorded(records: Iterable<SessionRecord>, unasked: string[]): Generator<SessionRecord> {
  const neverAsked = new Set<unknown>(unasked);
  const trackers = new Map<unknown, CallTracker>();
  // Of any other agent, the log does not tell which calls had a request.
  let showedEveryCall = false;
  let wasDenied = false;

  for (const record of records) {
    const [message] = record.type === "frame" && record.from === "agent" ? parseFrame(record.raw) : [];
    if (message?.type === "response") {
      const { protocolVersion, agentInfo, info } = asObject(message.result);
      const agent = dialectOf(asString(asObject(agentInfo ?? info).name)).id;
      if (protocolVersion !== undefined && findAgent(agent)?.launcher) {
        showedEveryCall = true;
        yield { type: "oversight", t: record.t, agent, madeToAsk: true, hooked: false };
      }
    } else if (message && message.type !== "other") {
      const { sessionId } = message.params;
      const update = updateOf(message) ?? {};
      const notice = noticeIn(update);
      wasDenied ||= notice?.startsWith(PREFIXES.denied) ?? false;
      if (notice !== undefined) continue;
      const calls = trackers.get(sessionId) ?? createCallTracker();
      trackers.set(sessionId, calls);
      if (message.method === PERMISSION_METHOD) calls.request(toolCallOf(message.params), false);
      const call = update.toolCallId === undefined ? undefined : calls.update(update, false).call;
      if (showedEveryCall && call && !call.asked && call.status !== "pending" && !neverAsked.has(update.toolCallId)) {
        call.asked = true;
        yield* requestAndAnswer(record.t, sessionId, call, wasDenied ? "reject_once" : "allow_once");
      }
      if (call?.status === "failed") wasDenied = false;
    }
    yield record;
  }
}

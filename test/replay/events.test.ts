import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { dialectOf, readCall } from "../../src/agents/registry.ts";
import { judge } from "../../src/policy/judge.ts";
import { eventsOf } from "../../src/recording/events.ts";
import { buildConversation } from "../../src/replay/conversation.ts";
import { createReplayBuilder } from "../../src/replay/replay.ts";
import {
  asking,
  choosing,
  chunk,
  framesFrom,
  output,
  policyOf,
  recordingOf,
  recordsIn,
  rpc,
  SHOP,
} from "../support/index.ts";

test("frames become events, and an answer is paired with the other side's request", () => {
  const prompt = [
    { type: "text", text: "go" },
    { type: "resource_link", uri: "file:///a" },
  ];
  const file = recordingOf([
    ...framesFrom("client", rpc({ id: 1, method: "session/prompt", params: { sessionId: "s1", prompt } })),
    ...framesFrom("agent", chunk("on it"), asking(1, "make")),
    ...framesFrom("client", choosing("1", "reject_once"), choosing(1, "allow_once")),
    ...framesFrom("agent", output("done", "completed"), rpc({ id: 1, result: { stopReason: "refusal" } })),
  ]);
  expect([...eventsOf(recordsIn(file))]).toMatchObject([
    { type: "prompt", at: 0, content: [{ text: "go" }, { attachment: "file:///a" }] },
    { type: "text", at: 1, speaker: "agent", content: { text: "on it" } },
    { type: "asked", at: 2, requestId: "1", toolCallId: "call_1", fields: { kind: "execute" } },
    { type: "answered", at: 4, requestId: "1", answer: "allow_once", by: "person" },
    { type: "updated", at: 5, status: "completed", output: "done" },
    { type: "note", at: 6, sessionId: "s1", text: "the turn ended: refusal" },
  ]);
});

test("events alone make a replay and a conversation", () => {
  const policy = policyOf("deny");
  const identity = { sessionId: "s", toolCallId: "c" };
  const fields = { name: "Bash", rawInput: { command: "make" } };
  const plan = planCall(readCall(dialectOf(undefined), fields), SHOP);
  const events = [
    { type: "asked", at: 0, t: 0, requestId: "r", ...identity, fields },
    { type: "judged", at: 0, t: 0, requestId: "r", identity, plan, judgement: judge(policy, plan) },
    { type: "answered", at: 1, t: 40, requestId: "r", answer: "allow_once", by: "person" },
  ];
  const builder = createReplayBuilder("transcript", [], { policy });
  events.forEach(builder.add);
  expect(buildConversation(events, builder.finish())).toMatchObject([
    { subject: "make", waitedMs: 40, decision: { recorded: "allowed", verdict: "deny", change: "tightened" } },
  ]);
});

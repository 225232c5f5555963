// Small sessions, and what `show` makes of them.
import { readdirSync } from "node:fs";
import { openRecording } from "../../src/recording/reader.ts";
import { readConversation } from "../../src/replay/conversation/read.ts";
import { showLines } from "../../src/report/show.ts";
import {
  asking,
  choosing,
  cli,
  exec,
  fixture,
  framesFrom,
  newFile,
  recordingOf,
  rpc,
  SHOP,
  textItem,
  update,
} from "./index.ts";

export const conversationOf = async (file, policy) =>
  (await readConversation(() => openRecording(file), { policy })).conversation;

export async function shownText(frames, { policy, full = false } = {}) {
  const file = typeof frames === "string" ? frames : recordingOf(frames);
  return [...showLines(await conversationOf(file, policy), full)].join("\n");
}

/** Every capture of a real agent, by its name. */
export const EVERY_CAPTURE = ["captures", "played", "viewed"].flatMap((folder) =>
  readdirSync(fixture(folder))
    .filter((file) => file.endsWith(".jsonl"))
    .map((file) => [file.replace(".jsonl", ""), fixture(folder, file)]),
);

export function imported(name) {
  const file = newFile();
  cli(["import", new Map(EVERY_CAPTURE).get(name), "-o", file]);
  return file;
}

export const handshake = (name) => [
  ...framesFrom("client", rpc({ id: "i", method: "initialize", params: { protocolVersion: 1 } })),
  ...framesFrom("agent", rpc({ id: "i", result: { protocolVersion: 1, agentInfo: { name, version: "1" } } })),
];

export const opening = (sessionId, cwd = SHOP.workspace) => [
  ...framesFrom("client", rpc({ id: sessionId, method: "session/new", params: { cwd } })),
  ...framesFrom("agent", rpc({ id: sessionId, result: { sessionId } })),
];

export const prompting = (text, sessionId = "s1") =>
  framesFrom(
    "client",
    rpc({ id: `p-${sessionId}`, method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text }] } }),
  );

export const result = (id, status, fields = {}) =>
  framesFrom("agent", update({ sessionUpdate: "tool_call_update", toolCallId: `call_${id}`, status, ...fields }));

export const printing = (text) => ({ content: [textItem(text)] });

export const answered = (id, call, option) => [
  ...framesFrom("agent", asking(id, call)),
  ...framesFrom("client", choosing(id, option)),
];

export const unasked = (id, command, fields) => [
  ...framesFrom("agent", update({ sessionUpdate: "tool_call", ...exec(command, `call_${id}`) })),
  ...result(id, "completed", fields),
];

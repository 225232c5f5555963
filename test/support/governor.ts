import { decodeText, encodeText } from "../../src/base/bytes.ts";
import { createGovernor } from "../../src/governor/governor.ts";
import { rpc, SHOP } from "./index.ts";

/** A governor with no transport: what each side would hear is collected. */
export function governorWith(options, ports = {}) {
  const heard = { agent: [], client: [] };
  const events = [];
  const governor = createGovernor(
    { context: SHOP, ...options },
    {
      frame: ({ from, raw }, held) => held || heard[from === "agent" ? "client" : "agent"].push(decodeText(raw)),
      send: (to, raw) => heard[to].push(decodeText(raw)),
      event: (event) => events.push(event),
      ...ports,
    },
  );
  const feed = (from, ...messages) => {
    for (const message of messages)
      governor.feed({ from, raw: encodeText(typeof message === "string" ? message : JSON.stringify(message)) });
  };
  const messagesTo = (side) => heard[side].map((line) => JSON.parse(line));
  return {
    governor,
    heard,
    feed,
    messagesTo,
    events: (name) => events.filter(({ event }) => event === name),
    warnings: () => events.flatMap(({ message }) => message ?? []).join("\n"),
    answers: () =>
      messagesTo("agent").flatMap(({ result }) => (result?.outcome ? (result.outcome.optionId ?? "cancelled") : [])),
    prompts: () => messagesTo("client").filter(({ method }) => method === "session/request_permission"),
    open(name = "fx", session = {}, protocolVersion = 1) {
      feed(
        "client",
        rpc({ id: "i", method: "initialize", params: {} }),
        rpc({ id: "n", method: "session/new", params: { cwd: SHOP.workspace } }),
      );
      feed(
        "agent",
        rpc({ id: "i", result: { protocolVersion, agentInfo: { name } } }),
        rpc({ id: "n", result: { sessionId: "s1", ...session } }),
      );
      return this;
    },
  };
}

/** Feeds a capture's frames to a governor that has no gateway. */
export function playFrames(frames, options) {
  const session = governorWith(options);
  for (const { from, line } of frames) session.feed(from, line);
  return session;
}

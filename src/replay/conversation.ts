// A session as the conversation that a person saw.

import type { Content, Moment, SessionEvent } from "../model/event.ts";
import { createCallFollower } from "./conversation/calls.ts";
import type { Item, TextItem } from "./conversation/items.ts";
import { createThreads, type Threads } from "./conversation/sessions.ts";
import type { Replay } from "./results.ts";

const textOf = (content: Content): string => ("text" in content ? content.text : `[${content.attachment}]`);

function textItem(
  type: TextItem["type"],
  { sessionId, at, t }: Moment & { sessionId: string },
  text: string,
): TextItem {
  return { type, t, sessionId, text, records: [at] };
}

/** What the conversation tells elsewhere: a prompt that the agent repeats, and a notice of a call's own denial. */
function withoutRepeats(items: Item[], prompts: Set<Item>, accepted: Set<string>): Item[] {
  const denials = new Set(items.map((item) => item.type === "call" && item.denial?.reason));
  const latestPrompts = new Map<string, string>();
  return items.filter((item) => {
    if (item.type === "note") return !(item.notice === "blocked" && denials.has(item.text));
    if (item.type !== "user" || item.isHistory) return true;
    if (prompts.has(item)) return latestPrompts.set(item.sessionId, item.text);
    return !accepted.has(`${item.sessionId}\n${item.messageId}`) && latestPrompts.get(item.sessionId) !== item.text;
  });
}

/** `replay` must come from the same records as the events, since it is joined to them by their numbers. */
export function buildConversation(
  events: Iterable<SessionEvent>,
  replay: Replay,
  sessions: Threads = createThreads(),
): Item[] {
  const items: Item[] = [];
  const latestItems = new Map<string, Item>();
  const prompts = new Set<Item>();
  const accepted = new Set<string>();
  const inHistory = new Set<string>();
  /** Their names, by their own sessions. */
  const subagents = new Map<string, string>();

  function add(item: Item): Item {
    item.isHistory = inHistory.has(sessions.rootOf(item.sessionId)) || undefined;
    item.subagent ??= subagents.get(item.sessionId);
    items.push(item);
    latestItems.set(item.sessionId, item);
    sessions.use(item.sessionId);
    return item;
  }

  function continueText(event: Extract<SessionEvent, { type: "text" }>): void {
    const { sessionId, speaker, messageId, content, at } = event;
    const subagent = subagents.get(sessionId) ?? calls.subagentOf(sessionId, event.subagent);
    const latest = latestItems.get(sessionId);
    const isSame = latest?.type === speaker && latest.messageId === messageId && latest.subagent === subagent;
    if (isSame && !prompts.has(latest)) {
      // What a person wrote comes in whole blocks, and is not streamed.
      latest.text += (speaker === "user" ? "\n" : "") + textOf(content);
      latest.records.push(at);
    } else add({ ...textItem(speaker, event, textOf(content)), messageId, subagent });
  }

  const calls = createCallFollower({ replay, sessions, add });

  function follow(event: SessionEvent): void {
    switch (event.type) {
      case "prompt":
        prompts.add(add(textItem("user", event, event.content.map(textOf).join("\n"))));
        break;
      case "accepted":
        accepted.add(`${event.sessionId}\n${event.messageId}`);
        break;
      case "history":
        inHistory[event.isOver ? "delete" : "add"](event.sessionId);
        latestItems.delete(event.sessionId);
        break;
      case "subagent":
        sessions.adopt(event.childId, event.sessionId);
        subagents.set(event.childId, event.name ?? subagents.get(event.childId) ?? "");
        break;
      case "text":
        continueText(event);
        break;
      case "plan":
        add({
          type: "plan",
          t: event.t,
          sessionId: event.sessionId,
          steps: event.steps,
          text: event.text,
          records: [event.at],
        });
        break;
      case "proposed":
      case "updated":
        calls.onReport(event);
        break;
      case "printed":
        calls.onPrinted(event);
        break;
      case "read":
        calls.onRead(event);
        break;
      case "asked":
        calls.onAsked(event);
        break;
      case "answered":
        calls.onAnswered(event);
        break;
      case "decided":
        calls.onDecided(event);
        break;
      case "mode":
        add(textItem("note", event, `the agent is in mode ${event.mode}`));
        break;
      case "note":
        add(textItem("note", event, event.text));
        break;
      case "alarm":
      case "blocked":
        add({ ...textItem("note", event, event.text), notice: event.type });
        break;
      case "unfinished":
        add(textItem("note", event, "the recording ends before this turn does"));
        sessions.use(event.sessionId).isUnfinished = true;
        break;
      case "opened":
        sessions.open(event.sessionId, event.workspace);
        break;
      case "cost":
        sessions.use(event.sessionId).cost = { amount: event.amount, currency: event.currency };
    }
  }

  for (const event of events) follow(event);
  return withoutRepeats(items, prompts, accepted);
}

// A session as the conversation that a person saw.

import type { Content, Moment, SessionEvent } from "../model/event.ts";
import { createCallFollower } from "./conversation/calls.ts";
import type { Item, TextItem } from "./conversation/items.ts";
import { createSessions, type Threads } from "./conversation/sessions.ts";
import type { Replay } from "./results.ts";

const textOf = (content: Content): string => ("text" in content ? content.text : `[${content.attachment}]`);

/** `replay` must come from the same records as the events, since it is joined to them by their numbers. */
export function buildConversation(
  events: Iterable<SessionEvent>,
  replay: Replay,
  sessions: Threads = createSessions(),
): Item[] {
  const items: Item[] = [];
  const latestItems = new Map<string, Item>();

  function add(item: Item): void {
    items.push(item);
    latestItems.set(item.sessionId, item);
    sessions.use(item.sessionId);
  }

  function textItem(
    type: TextItem["type"],
    { sessionId, at, t }: Moment & { sessionId: string },
    text: string,
  ): TextItem {
    return { type, t, sessionId, text, records: [at] };
  }

  function continueText(event: Extract<SessionEvent, { type: "text" }>): void {
    const latest = latestItems.get(event.sessionId);
    if (latest?.type === event.speaker) {
      latest.text += textOf(event.content);
      latest.records.push(event.at);
    } else add(textItem(event.speaker, event, textOf(event.content)));
  }

  const calls = createCallFollower({ replay, placeOf: sessions.placeOf, add });

  function follow(event: SessionEvent): void {
    switch (event.type) {
      case "prompt":
        add(textItem("user", event, event.content.map(textOf).join("\n")));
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
  return items;
}

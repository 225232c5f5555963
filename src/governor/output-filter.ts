// Holds a session's frames, in order, while the gateway looks at the tool output among them.

import { type Id, type Message, relayedUpdateText, updateOf } from "../acp/messages.ts";
import { readCall } from "../agents/registry.ts";
import type { JsonObject } from "../base/json.ts";
import type { Gateway, OutputCheck } from "../decision/gateway/gateway.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Plan } from "../plan/plan.ts";
import type { Peers, Session } from "./connection.ts";
import { isReplaying } from "./connection.ts";
import { type CarryOut, log, send, tell, warn } from "./effects.ts";
import { joinShown, type Output, outputOf, withOutput } from "./output-text.ts";
import type { Planner } from "./planner.ts";

interface Item {
  /** What will be sent. Nothing, once it is withdrawn or merged into a later item. */
  text?: string;
  size: number;
  requestId?: Id;
  /** It has sat out one timeout, and is not made to sit out another. */
  hasWaited?: boolean;
  carries?: { update: JsonObject; output: Output; plan: Plan };
}

type OutputItem = Item & Required<Pick<Item, "carries">>;

interface Queue {
  items: Item[];
  done: Promise<void>;
  /** Ends the wait for more lines. */
  hurry?: () => void;
}

export interface OutputFilter {
  /** Takes a message that is output, or that must not overtake some. Returns whether it did. */
  take(session: Session, message: Message): boolean;
  /** The same for a frame of ours. */
  takeOwn(session: Session, text: string, requestId?: Id): boolean;
  /** Takes a request back before the editor sees it. Returns whether it was there. */
  withdraw(requestId: Id): boolean;
  pending(): Promise<void>[];
  heldBytes(): number;
}

/** How long streamed lines gather before one check covers them all. */
const GATHER_MS = 200;

export function createOutputFilter(
  checkOutput: NonNullable<Gateway["checkOutput"]>,
  peers: Peers,
  planner: Planner,
  carryOut: CarryOut,
): OutputFilter {
  const queues = new Map<Session, Queue>();
  /** Calls whose output was blocked: the rest of it is too, since the final copy repeats it. */
  const blocked = new WeakMap<Plan, Map<string, string>>();
  let heldBytes = 0;

  async function checkGroup(session: Session, group: OutputItem[]): Promise<void> {
    const last = group.at(-1) as OutputItem;
    const { output, plan } = last.carries;
    const identity = { sessionId: session.id, toolCallId: output.source };
    const shown = joinShown(
      group.map(({ carries }) => carries.output),
      peers.dialect.appendsOutput,
    );
    const extra = [...new Set(group.flatMap(({ carries }) => carries.output.extra))]
      .filter((text) => !shown.includes(text))
      .join("\n");
    const earlierBlock = blocked.get(plan)?.get(output.source);
    const check = (text: string): OutputCheck | Promise<OutputCheck> =>
      earlierBlock !== undefined
        ? { action: "block", reason: earlierBlock }
        : text && !last.hasWaited
          ? checkOutput(identity, plan, text)
          : { action: "pass" };
    const [ofShown, ofExtra] = await Promise.all([check(shown), check(extra)]);

    const block = [ofShown, ofExtra].find((result) => result.action === "block");
    if (block) blocked.set(plan, (blocked.get(plan) ?? new Map()).set(output.source, block.reason));
    if (ofShown.unanswered || ofExtra.unanswered)
      for (const item of queues.get(session)?.items ?? []) item.hasWaited = true;
    const notice = ofShown.notice ?? ofExtra.notice;
    if (notice) carryOut(tell(session, notice));
    if (ofShown.action === "pass" && ofExtra.action === "pass") return;

    const blockText = block && `${PREFIXES.blocked} ${block.reason}`;
    // Redacted text cannot be put back into a diff or a raw field's structure, so it takes their place as text.
    const newExtra = ofExtra.action === "redact" ? ofExtra.text : undefined;
    const newShown = blockText ?? (ofShown.action === "redact" ? ofShown.text : shown || (newExtra ?? ""));
    const newRaw = blockText ?? newExtra ?? newShown;
    for (const item of group) {
      const { update } = item.carries;
      const onlyText = Object.keys(update).length <= 4 && update.status === last.carries.update.status;
      const replaced = item === last ? withOutput(update, newShown, newRaw) : withOutput(update, "", "");
      item.text = item !== last && onlyText ? undefined : relayedUpdateText(session.id, replaced);
    }
    if (earlierBlock !== undefined) return;
    carryOut([
      log({ event: "output", ...identity, action: block ? "block" : "redact", by: "gateway", reason: block?.reason }),
      warn(blockText ?? `${PREFIXES.plain} Redacted some output of ${output.source}`),
    ]);
  }

  /** A call's streamed lines share one check, and its final copy has its own, after theirs. */
  async function checkBatch(session: Session, batch: Item[]): Promise<void> {
    const groupsBySource = new Map<string, OutputItem[][]>();
    for (const item of batch.filter((candidate): candidate is OutputItem => candidate.carries !== undefined)) {
      const { source, final } = item.carries.output;
      const groups = groupsBySource.get(source) ?? [];
      const open = groups.at(-1);
      if (open && !final && !open[0]?.carries.output.final) open.push(item);
      else groups.push([item]);
      groupsBySource.set(source, groups);
    }
    await Promise.all(
      [...groupsBySource.values()].map(async (groups) => {
        for (const group of groups) await checkGroup(session, group);
      }),
    );
  }

  const isUrgent = (item: Item): boolean => item.carries?.output.final ?? true;

  async function drain(session: Session, queue: Queue): Promise<void> {
    while (queue.items.length > 0) {
      await new Promise<void>((resolve) => {
        queue.hurry = resolve;
        setTimeout(resolve, queue.items.some(isUrgent) ? 0 : GATHER_MS);
      });
      const batch = [...queue.items];
      await checkBatch(session, batch).catch((error: Error) =>
        carryOut(tell(session, `${PREFIXES.ungoverned}: output could not be checked: ${error.message}`)),
      );
      for (const { text, size } of queue.items.splice(0, batch.length)) {
        heldBytes -= size;
        if (text !== undefined) carryOut([send("client", text)]);
      }
    }
    queues.delete(session);
  }

  function enqueue(session: Session, text: string, extra: Pick<Item, "requestId" | "carries">): void {
    const item = { text, size: text.length, ...extra };
    const queue = queues.get(session);
    heldBytes += item.size;
    if (queue) {
      queue.items.push(item);
      if (item.carries?.output.final || item.requestId) queue.hurry?.();
      return;
    }
    const created: Queue = { items: [item], done: Promise.resolve() };
    queues.set(session, created);
    created.done = drain(session, created);
  }

  const plans = new WeakMap<object, Plan>();

  function takeOwn(session: Session, text: string, requestId?: Id): boolean {
    if (!queues.has(session)) return false;
    enqueue(session, text, { requestId });
    return true;
  }

  function take(session: Session, message: Message): boolean {
    const update = isReplaying(session) ? undefined : updateOf(message);
    const call = update && session.calls.get(String(update.toolCallId));
    const output = update && outputOf(update, call);
    if (!output) return takeOwn(session, message.text, message.type === "request" ? message.id : undefined);
    const plan =
      plans.get(call ?? session) ??
      planner.asWritten(readCall(peers.dialect, call?.fields ?? { kind: "execute" }), session);
    plans.set(call ?? session, plan);
    enqueue(session, message.text, { carries: { update, output, plan } });
    return true;
  }

  return {
    take,
    takeOwn,
    withdraw({ key }) {
      const item = [...queues.values()]
        .flatMap(({ items }) => items)
        .find((candidate) => candidate.requestId?.key === key);
      if (item) item.text = undefined;
      return item !== undefined;
    },
    pending: () => [...queues.values()].map(({ done }) => done),
    heldBytes: () => heldBytes,
  };
}

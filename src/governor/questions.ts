// Sees each call through to exactly one answer, whether the agent or its hook has asked about it.
//
//   arrives ─→ in consultation ─→ with the person ─→ ended
//
// In consultation, the gateway or the reviewer has it. It may skip either of the middle states, and a cancel ends it
// from either.

import type { Response } from "../acp/messages.ts";
import { setBounded } from "../base/bounded.ts";
import type { AuditEntry } from "../decision/audit-entry.ts";
import type { Conclusion, Wait } from "../decision/decide.ts";
import { decide, enforces } from "../decision/decide.ts";
import type { Authority, CallRecord, Inquiry, Question } from "../decision/inquiry.ts";
import { openInquiry } from "../decision/inquiry.ts";
import type { Session } from "./connection.ts";
import { isCancelled, REMEMBERED, rootOf } from "./connection.ts";
import type { CarryOut, Effect, Reaction } from "./effects.ts";
import { emit, hold, log, tell, warn } from "./effects.ts";
import type { Ports } from "./ports.ts";

/** What differs between an agent's request and a hook's call. */
export interface Channel {
  /** Puts the question to the person. `hasWaited` if that is after a consultation. */
  show(why: string, hasWaited: boolean): Effect[];
  /** Tells the agent what was decided without the person. */
  settle(conclusion: Exclude<Conclusion, { type: "ask" }>): Effect[];
  /** Ends it with no answer from the person. A request that the editor has is the editor's to answer. */
  abandon(open: OpenQuestion, answer: "cancelled" | "unanswered"): Effect[];
  /** Passes on the person's answer. */
  onAnswer(open: OpenQuestion, response: Response): Reaction;
}

export interface OpenQuestion {
  /** The JSON-RPC id under which the editor answers it. */
  key: string;
  session: Session;
  inquiry: Inquiry;
  channel: Channel;
  /** Set while it is in consultation. */
  wait?: Wait;
}

type Asking = Pick<Question, "plan" | "arrival" | "startedAt" | "cannotAllow" | "cannotReject" | "isAllowedAlready"> & {
  toolCallId: string;
};

const entryOf = (key: string, { sessionId, toolCallId, ...rest }: CallRecord): AuditEntry => ({
  event: "decision",
  sessionId,
  toolCallId,
  requestId: key,
  ...rest,
});

export class Questions {
  readonly #open = new Map<string, OpenQuestion>();
  /** The consultations that are under way. */
  readonly consultations = new Set<Promise<void>>();
  readonly #authority: Authority;
  readonly #audit: Ports["audit"];
  readonly #carryOut: CarryOut;

  constructor(authority: Authority, audit: Ports["audit"], carryOut: CarryOut) {
    this.#authority = authority;
    this.#audit = audit;
    this.#carryOut = carryOut;
  }

  find(key: string): OpenQuestion | undefined {
    return this.#open.get(key);
  }

  ask(key: string, session: Session, channel: Channel, { toolCallId, ...asking }: Asking): Effect[] {
    const identity = { sessionId: session.id, toolCallId };
    const audit = this.#audit && ((record: CallRecord) => this.#audit?.(entryOf(key, record)) ?? true);
    const question = { ...asking, identity, grants: session.grants, prompt: rootOf(session).prompt, audit };
    const crossesCancel = enforces(this.#authority) && isCancelled(session);
    const decided = crossesCancel ? undefined : decide(this.#authority, question);
    const inquiry = decided?.inquiry ?? openInquiry(this.#authority, question);
    const open = { key, session, inquiry, channel };
    setBounded(this.#open, key, open, REMEMBERED);
    const seen = emit({ event: "request", requestId: key, identity, plan: asking.plan, judgement: inquiry.judgement });
    if (!decided) return [seen, ...channel.abandon(open, "cancelled")];
    return [seen, ...(decided.type === "wait" ? this.#consult(open, decided) : this.#follow(open, decided))];
  }

  /** Nothing, unless it answers an open question. The editor cannot answer one that it has not been shown. */
  onResponse(response: Response): Reaction | undefined {
    const open = this.#open.get(response.id.key);
    return open && (open.wait ? hold() : open.channel.onAnswer(open, response));
  }

  /** Ends it with this record, which is logged. */
  end({ key, wait }: OpenQuestion, record: CallRecord): Effect {
    this.#open.delete(key);
    wait?.withdraw();
    return log(entryOf(key, record));
  }

  /** Those of one session and its subagents, or all. */
  abandon(answer: "cancelled" | "unanswered", session?: Session): Effect[] {
    return [...this.#open.values()].flatMap((open) =>
      !session || open.session === session || open.session.root === session ? open.channel.abandon(open, answer) : [],
    );
  }

  #follow(open: OpenQuestion, conclusion: Conclusion): Effect[] {
    const { key, session, channel, wait } = open;
    Object.assign(open, { inquiry: conclusion.inquiry, wait: undefined });
    const notices = conclusion.notices.flatMap(({ text, to }) => (to === "person" ? tell(session, text) : warn(text)));
    if (conclusion.type === "ask") return [...notices, ...channel.show(conclusion.why, wait !== undefined)];
    this.#open.delete(key);
    const why = conclusion.type === "reject" ? tell(session, conclusion.message) : [];
    // `decide` has logged it already.
    return [...notices, emit(entryOf(key, conclusion.record)), ...why, ...channel.settle(conclusion)];
  }

  #consult(open: OpenQuestion, wait: Wait): Effect[] {
    open.wait = wait;
    const done = wait.conclusion.then((conclusion) => {
      this.consultations.delete(done);
      if (conclusion) this.#carryOut(this.#follow(open, conclusion));
    });
    this.consultations.add(done);
    return [];
  }
}

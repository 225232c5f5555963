// Moves bytes between the editor, the governor and the agent, no faster than each side reads.

import { constants } from "node:os";
import type { Readable } from "node:stream";
import { MAX_FRAME_BYTES, type Side } from "../acp/frames.ts";
import type { StreamShape } from "../acp/streamed.ts";
import { type ByteString, fromBuffer } from "../base/bytes.ts";
import { asObject } from "../base/json.ts";
import { createLineSplitter, LineTooLongError } from "../base/lines.ts";
import { printable } from "../base/text.ts";
import { governs } from "../decision/decide.ts";
import { createGovernor, type Governor } from "../governor/governor.ts";
import type { GovernorEvent, GovernorOptions, Ports } from "../governor/ports.ts";
import type { Journal } from "../recording/journal.ts";
import type { SessionRecord } from "../recording/records.ts";
import type { AgentProcess } from "./agent-process.ts";
import { createOutlet } from "./outlet.ts";
import { refuseFirstRequests, SilentStart } from "./refusal.ts";

export interface RelayHooks {
  journal?: Journal;
  audit: Ports["audit"];
  onEvent(event: GovernorEvent, governor: Governor): void;
  /** `feeding` wraps any work on the governor that no frame sets off. */
  onStart(governor: Governor, feeding: (work: () => void) => void): void;
  say(message: string): void;
  /** Called before the agent hears of a turn. */
  onPrompt?(sessionId: string): void;
  mask(text: string): string;
}

const MAX_HELD_BYTES = 8 * 2 ** 20;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/** Resolves, with the exit code, once the agent has ended. */
export async function relay(
  agent: AgentProcess,
  options: GovernorOptions,
  { journal, audit, onEvent, onStart, say, mask, onPrompt }: RelayHooks,
): Promise<number> {
  const { child } = agent;
  const outlets = { client: createOutlet(process.stdout), agent: createOutlet(child.stdin) };
  const startedAt = performance.now();
  let t = 0;
  let isFeeding = false;
  let hasEnded = false;
  let ownStatus: number | undefined;
  // A plain tap adds no byte, not even to say why the agent failed.
  let silent = governs(options) ? new SilentStart() : undefined;

  const now = (): number => (isFeeding ? t : Math.round(performance.now() - startedAt));
  const throttle = (source: Readable, isFull: boolean): void => void (isFull ? source.pause() : source.resume());
  function flush(): void {
    outlets.agent.flush();
    outlets.client.flush();
    if (hasEnded) return;
    throttle(child.stdout, outlets.client.isFull() || governor.heldBytes() > MAX_HELD_BYTES);
    throttle(process.stdin, outlets.agent.isFull());
  }

  const governor = createGovernor(options, {
    audit,
    frame({ from, raw, unterminated }, held, messages = [], shape?: StreamShape) {
      if (from === "client")
        for (const message of messages)
          if (message.type === "request" && message.method === "session/prompt")
            onPrompt?.(String(asObject(message.params).sessionId));
      if (from === "client") silent?.noteRequests(messages);
      else if (silent && messages.some(({ type }) => type !== "other")) silent = undefined;
      journal?.add({ type: "frame", t, from, raw, held: held || undefined, unterminated, shape });
      if (!held) (from === "agent" ? outlets.client : outlets.agent).add(raw, unterminated);
    },
    send(to, raw) {
      if (to === "client") silent = undefined;
      journal?.add({ type: "sent", t: now(), to, raw });
      outlets[to].add(raw);
      if (!isFeeding) flush();
    },
    event(event) {
      if (
        event.event === "paths" ||
        event.event === "oversight" ||
        event.event === "hook" ||
        event.event === "hook-end"
      ) {
        const { event: type, ...fields } = event;
        journal?.add({ type, t: now(), ...fields } as SessionRecord);
      }
      if (event.event === "decision") {
        // The frames say where the call was made, and what it was.
        const { event: type, workspace: _workspace, cwd: _cwd, call: _call, ...decision } = event;
        journal?.add({ type, t: now(), ...decision });
        // On the disk before the agent hears it.
        journal?.secure();
      }
      onEvent(event, governor);
    },
  });

  function feedAndSend(work: () => void): void {
    t = now();
    isFeeding = true;
    try {
      work();
    } finally {
      isFeeding = false;
      flush();
    }
  }

  const feeding = (work: () => void): void => (journal ? journal.after(() => feedAndSend(work)) : feedAndSend(work));

  /** Returns what to call at the end of the stream. */
  function listen(from: Side, source: Readable): () => void {
    const splitter = createLineSplitter(MAX_FRAME_BYTES);
    const onLine = (raw: ByteString): void => governor.feed({ from, raw });
    let isOverLimit = false;
    source.on("data", (chunk: Buffer) => {
      try {
        if (!isOverLimit) feeding(() => splitter.push(chunk, onLine));
      } catch (error) {
        if (!(error instanceof LineTooLongError)) throw error;
        isOverLimit = true;
        ownStatus = 2;
        splitter.end();
        say(
          `acp-fx: the ${from} sent a line over the limit of ${MAX_FRAME_BYTES / 2 ** 20} MiB, which cannot be examined, so the session is ended. Check that it speaks ACP.`,
        );
        agent.stop();
      }
    });
    return () => {
      const raw = splitter.end();
      if (raw !== undefined) feeding(() => governor.feed({ from, raw, unterminated: true }));
    };
  }

  const endOfClient = listen("client", process.stdin);
  const endOfAgent = listen("agent", child.stdout);
  child.stdout.on("end", endOfAgent);
  const onInputEnd = (): void => {
    endOfClient();
    if (governor.isBusy()) void governor.settled().then(agent.endInput);
    else agent.endInput();
  };
  process.stdin.once("end", onInputEnd).once("error", onInputEnd);
  process.stdout.on("drain", flush).on("error", () => {
    // The editor has gone: a quiet end.
    ownStatus ??= 0;
    agent.stop();
    child.stdout.resume();
  });
  child.stdin.on("drain", flush).on("close", flush);
  child.stderr.on("data", (chunk: Buffer) => {
    silent?.noteStderr(chunk);
    journal?.add({ type: "stderr", t: now(), raw: fromBuffer(chunk) });
    if (process.stderr.writable && !process.stderr.write(chunk)) child.stderr.pause();
  });
  for (const event of ["drain", "error"]) process.stderr.on(event, () => child.stderr.resume());
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      silent = undefined;
      agent.stop(signal);
      // An editor that has stopped reading must not keep us alive once it has asked us to go.
      setTimeout(() => {
        journal?.flush();
        process.exit(process.exitCode ?? 128 + constants.signals[signal]);
      }, 3000).unref();
    });
  }
  onStart(governor, feeding);

  const { code, signal, status } = await agent.ended;
  endOfAgent();
  hasEnded = true;
  if (silent && ownStatus === undefined && (status !== 0 || silent.waiting.length > 0)) {
    const why = printable(silent.explain(status, mask));
    say(`acp-fx: ${why}`);
    process.stdin.removeAllListeners("data").off("end", onInputEnd).off("error", onInputEnd);
    await refuseFirstRequests(why, silent.waiting);
  }
  process.stdin.destroy();
  governor.close();
  await governor.settled();
  journal?.add({ type: "exit", t: now(), code, signal });
  journal?.flush();
  return ownStatus ?? status;
}

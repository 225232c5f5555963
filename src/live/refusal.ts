// Many editors discard an agent's stderr, so the reason for not starting also answers the editor's first request.

import { addAbortSignal } from "node:stream";
import { MAX_FRAME_BYTES } from "../acp/frames.ts";
import { type Id, type Message, parseFrame, refusalText } from "../acp/messages.ts";
import { createLineSplitter } from "../base/lines.ts";
import { shorten } from "../base/text.ts";

const LONGEST_WAIT_MS = 5000;
const KEPT_STDERR = 8000;
const QUOTED_STDERR = 1000;

const requestsIn = (messages: readonly Message[]): Id[] =>
  messages.flatMap((message) => (message.type === "request" ? message.id : []));

async function firstRequests(): Promise<Id[]> {
  const splitter = createLineSplitter(MAX_FRAME_BYTES);
  const ids: Id[] = [];
  for await (const chunk of addAbortSignal(AbortSignal.timeout(LONGEST_WAIT_MS), process.stdin)) {
    splitter.push(chunk as Buffer, (raw) => void ids.push(...requestsIn(parseFrame(raw))));
    if (ids.length > 0) break;
  }
  return ids;
}

/** `why` is as stderr has it. With no request `waiting`, it waits for one. If none comes, stderr has said it. */
export async function refuseFirstRequests(why: string, waiting: Id[] = []): Promise<void> {
  const ids = waiting.length > 0 || process.stdin.isTTY ? waiting : await firstRequests().catch(() => []);
  for (const id of ids) process.stdout.write(`${refusalText(id, why)}\n`);
}

/** What there is to know of an agent that has yet to answer anything, should it exit. */
export class SilentStart {
  readonly waiting: Id[] = [];
  #stderr = "";

  noteRequests(messages: readonly Message[]): void {
    this.waiting.push(...requestsIn(messages));
  }

  noteStderr(chunk: Buffer): void {
    if (this.#stderr.length < KEPT_STDERR) this.#stderr += chunk;
  }

  /** It masks before it cuts, since half a secret is not recognised. */
  explain(status: number, mask: (text: string) => string): string {
    const said = mask(this.#stderr)
      .replace(/^\s+at .*$/gm, "")
      .replace(/\s+/g, " ")
      .trim();
    const words = said ? `It said: ${shorten(said, QUOTED_STDERR)}` : "Try its command in a terminal.";
    return `the agent exited with code ${status} before it answered the editor. ${words}`;
  }
}

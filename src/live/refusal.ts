// Many editors discard an agent's stderr, so the reason for not starting also answers the editor's first request.

import { addAbortSignal } from "node:stream";
import { MAX_FRAME_BYTES } from "../acp/frames.ts";
import { parseFrame, refusalText } from "../acp/messages.ts";
import { createLineSplitter } from "../base/lines.ts";
import { printable } from "../base/text.ts";
import { createMasker } from "../secrets/masker.ts";

const LONGEST_WAIT_MS = 5000;

async function answerFirstRequests(why: string): Promise<void> {
  const splitter = createLineSplitter(MAX_FRAME_BYTES);
  const replies: string[] = [];
  for await (const chunk of addAbortSignal(AbortSignal.timeout(LONGEST_WAIT_MS), process.stdin)) {
    splitter.push(chunk as Buffer, (raw) => {
      for (const message of parseFrame(raw))
        if (message.type === "request") replies.push(`${refusalText(message.id, why)}\n`);
    });
    if (replies.length > 0) return void process.stdout.write(replies.join(""));
  }
}

/** Resolves with the exit code. */
export async function refuseToStart(reason: string): Promise<number> {
  const why = printable(createMasker({ environment: process.env }).text(reason));
  process.stderr.write(`acp-fx: ${why}\n`);
  // If nobody asks in time, stderr has said it.
  if (!process.stdin.isTTY) await answerFirstRequests(why).catch(() => {});
  return 2;
}

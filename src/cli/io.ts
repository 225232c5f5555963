// Results go to stdout, all else to stderr.
import { once } from "node:events";
import { printable } from "../base/text.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2 } as const;

const CHUNK_LENGTH = 64 * 1024;

export function say(message: string): void {
  process.stderr.write(`acp-fx: ${printable(message)}\n`);
}

/** Waits for a slow reader. A reader that has gone, as with `| head`, is no error. */
export async function print(text: string): Promise<void> {
  if (process.stdout.writable && !process.stdout.write(text)) await once(process.stdout, "drain").catch(() => {});
}

export async function printEach<T>(items: Iterable<T>, toText: (item: T) => string): Promise<void> {
  let chunk = "";
  for (const item of items) {
    chunk += toText(item);
    if (chunk.length < CHUNK_LENGTH) continue;
    await print(chunk);
    chunk = "";
    if (!process.stdout.writable) return;
  }
  await print(chunk);
}

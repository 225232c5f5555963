// Results go to stdout, all else to stderr. Both are masked here, so that no command can forget to.
import { once } from "node:events";
import { printable } from "../base/text.ts";
import { createMasker, type Masker } from "../secrets/masker.ts";
import { maskReport } from "../secrets/reports.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2 } as const;

const CHUNK_LENGTH = 64 * 1024;

export interface Printing {
  /** False under `--no-mask`. */
  mask?: boolean;
  format?: string;
  /** A program reads stdout, and a placeholder would change what it means. */
  isExact?: boolean;
}

let printing: Printing = {};
let masker: Masker | undefined;

export function setUpPrinting(given: Printing): void {
  printing = given;
}

/** What it has learned is masked in all that is printed. */
export const printMasker = (): Masker => (masker ??= createMasker({ environment: process.env }));

export const masked = (text: string, format?: string): string =>
  printing.mask === false ? text : maskReport(text, format, printMasker());

export function say(message: string): void {
  process.stderr.write(`acp-fx: ${printable(masked(message))}\n`);
}

/** Waits for a slow reader. A reader that has gone, as with `| head`, is no error. */
export async function print(text: string): Promise<void> {
  const shown = printing.isExact ? text : masked(text, printing.format);
  if (process.stdout.writable && !process.stdout.write(shown)) await once(process.stdout, "drain").catch(() => {});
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

// Where nothing is recorded, output is read only for the secrets in it, which a later command may repeat in the audit
// log. A long frame is read a piece at a time, when there is nothing else to do.
import type { Masker } from "../secrets/masker.ts";

export interface Backlog {
  add(raw: string): void;
  readAll(): void;
}

const PIECE_BYTES = 16 * 1024;
/** A name and its value that are cut apart at the end of one piece are together at the start of the next. */
const OVERLAP_BYTES = 512;
const MOST_PIECES = 1024;
/** A request often follows output at once, and the first piece is the slowest. */
const FIRST_PAUSE_MS = 50;

export function createBacklog(masker: Masker): Backlog {
  const pieces: string[] = [];
  let isScheduled = false;

  function readDownTo(length: number): void {
    for (const piece of pieces.splice(0, pieces.length - length))
      masker.learnFrom(Buffer.from(piece, "latin1").toString());
  }

  function readSoon(afterMs = 0): void {
    isScheduled = pieces.length > 0;
    if (!isScheduled) return;
    setTimeout(() => {
      readDownTo(Math.max(0, pieces.length - 1));
      readSoon();
    }, afterMs).unref();
  }

  return {
    add(raw) {
      // Memory is bounded, but the newest frame is never waited for.
      readDownTo(MOST_PIECES);
      for (let at = 0; at < raw.length; at += PIECE_BYTES) pieces.push(raw.slice(at, at + PIECE_BYTES + OVERLAP_BYTES));
      if (!isScheduled) readSoon(FIRST_PAUSE_MS);
    },
    readAll: () => readDownTo(0),
  };
}

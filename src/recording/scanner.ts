// Finds the intact records in a file, and the stretches between them.
import { readBlocks } from "../base/text-file.ts";
import { bodyLength, ENVELOPE_BYTES, isIntact, MARK, MAX_BODY_BYTES, type Window, windowOn } from "./envelope.ts";

/** Bytes that hold no whole record. A `cut` one ends the file in the way that an interrupted write does. */
export interface Stretch {
  offset: number;
  length: number;
  cut: boolean;
}

/** A window that moves along the file. */
export interface Scanner extends Window {
  /** The same bytes, as a byte string. */
  text: string;
  /** The file offset of the window's first byte. */
  base: number;
  /** The current record's body within the window. */
  start: number;
  end: number;
  /** Moves to the next intact record, if there is one. */
  next(): boolean;
  close(): void;
}

export function createScanner(file: string, onStretch: (stretch: Stretch) => void): Scanner {
  const blocks = readBlocks(file);
  // One buffer serves throughout: discarded ones would pile up between garbage collections.
  let store = Buffer.alloc(0);
  let position = 0;
  let wasted = 0;

  /** Makes `length` bytes available from the position, if the file has them. */
  function need(length: number): boolean {
    let available = scanner.bytes.length - position;
    if (available >= length) return true;
    let block = blocks.next();
    if (block.done) return false;
    store.copyWithin(0, position, position + available);
    for (; !block.done; block = blocks.next()) {
      if (available + block.value.length > store.length)
        store = Buffer.concat([store], 2 * (available + block.value.length));
      available += block.value.copy(store, available);
      if (available >= length) break;
    }
    scanner.base += position;
    position = 0;
    Object.assign(scanner, windowOn(store.subarray(0, available)));
    scanner.text = scanner.bytes.toString("latin1");
    return available >= length;
  }

  function takeRecord(): boolean {
    const length = need(ENVELOPE_BYTES) ? bodyLength(scanner, position) : undefined;
    if (length === undefined || length > MAX_BODY_BYTES) return false;
    // A file full of false marks would otherwise have its every byte summed once for each of them.
    if (wasted > 4 * (MAX_BODY_BYTES + scanner.base + position) && length > 4096) return false;
    if (!need(ENVELOPE_BYTES + length)) return false;
    const end = position + ENVELOPE_BYTES + length;
    if (!isIntact(scanner, position, end)) {
      wasted += length;
      return false;
    }
    scanner.start = position + ENVELOPE_BYTES;
    scanner.end = end;
    position = end;
    return true;
  }

  /** Whether the rest of the file is the start of one record. A whole record with a wrong length is not. */
  function isCutTail(): boolean {
    const rest = scanner.bytes.subarray(position);
    if (rest.length < ENVELOPE_BYTES) return MARK.subarray(0, rest.length).equals(rest.subarray(0, MARK.length));
    const length = bodyLength(scanner, position) ?? 0;
    return (
      length <= MAX_BODY_BYTES &&
      ENVELOPE_BYTES + length > rest.length &&
      !isIntact(scanner, position, scanner.bytes.length)
    );
  }

  function seekMark(): boolean {
    position++;
    while (need(MARK.length)) {
      const found = scanner.bytes.indexOf(MARK, position);
      position = found === -1 ? scanner.bytes.length - MARK.length + 1 : found;
      if (found !== -1) return true;
    }
    position = scanner.bytes.length;
    return false;
  }

  function next(): boolean {
    if (takeRecord()) return true;
    if (!need(1)) return false;
    const offset = scanner.base + position;
    const cut = isCutTail();
    while (seekMark()) {
      if (!takeRecord()) continue;
      onStretch({ offset, length: scanner.base + scanner.start - ENVELOPE_BYTES - offset, cut: false });
      return true;
    }
    onStretch({ offset, length: scanner.base + position - offset, cut });
    return false;
  }

  const scanner: Scanner = {
    ...windowOn(Buffer.alloc(0)),
    text: "",
    base: 0,
    start: 0,
    end: 0,
    next,
    close: () => void blocks.return(undefined),
  };
  return scanner;
}

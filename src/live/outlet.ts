import type { Writable } from "node:stream";
import type { ByteString } from "../base/bytes.ts";

/** The one writer of a stream. It takes whole frames only, so that none can land inside another. */
export interface Outlet {
  add(raw: ByteString, unterminated?: boolean): void;
  flush(): void;
  isFull(): boolean;
}

export function createOutlet(stream: Writable): Outlet {
  let frames: string[] = [];
  let lastIsOpen = false;
  let streamIsMidLine = false;
  return {
    add(raw, unterminated = false) {
      frames.push(raw);
      lastIsOpen = unterminated;
    },
    flush() {
      if (frames.length === 0) return;
      if (streamIsMidLine) frames.unshift("");
      if (!lastIsOpen) frames.push("");
      if (stream.writable) stream.write(frames.join("\n"), "latin1");
      streamIsMidLine = lastIsOpen;
      frames = [];
    },
    isFull: () => stream.writable && stream.writableNeedDrain,
  };
}

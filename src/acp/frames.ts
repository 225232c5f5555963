import type { ByteString } from "../base/bytes.ts";

export const SIDES = ["client", "agent"] as const;
export type Side = (typeof SIDES)[number];

/** One line of the stream, without its line feed. */
export interface Frame {
  from: Side;
  raw: ByteString;
  /** The stream ended before a line feed came. */
  unterminated?: boolean;
}

export const MAX_FRAME_BYTES = 64 * 2 ** 20;

export const otherSide = (side: Side): Side => (side === "agent" ? "client" : "agent");

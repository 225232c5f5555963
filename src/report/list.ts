import { shorten } from "../base/text.ts";
import type { Listing } from "../replay/listing.ts";
import { dimCell, duration, paragraphs, table } from "./terminal.ts";

const size = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export function listText(listings: readonly Listing[]): string {
  const rows = listings.map(
    ({ file, startedAt, durationMs, agent, requests, rejected, unasked, bytes, firstPrompt }) => [
      file,
      startedAt.slice(0, 16).replace("T", " ") || "-",
      duration(durationMs),
      agent,
      ...[requests, rejected, unasked].map(String),
      size(bytes),
      shorten(firstPrompt, 50),
    ],
  );
  return paragraphs(
    table([
      ["file", "started (UTC)", "length", "agent", "requests", "rejected", "unasked", "size", "first prompt"].map(
        dimCell,
      ),
      ...rows,
    ]),
  );
}

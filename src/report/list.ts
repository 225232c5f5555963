import { homedir } from "node:os";
import { sep } from "node:path";
import { shorten } from "../base/text.ts";
import type { SessionListing } from "../replay/listing.ts";
import { dimCell, duration, paragraphs, table } from "./terminal.ts";

interface Column {
  heading: string;
  cell(listing: SessionListing): string | number | undefined;
}

const size = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

function costText({ cost }: SessionListing): string | undefined {
  return cost && `${cost.amount.toFixed(cost.amount > 0 && cost.amount < 0.01 ? 4 : 2)} ${shorten(cost.currency, 8)}`;
}

const COLUMNS: Column[] = [
  {
    heading: "file",
    cell: ({ file }) => (file.startsWith(homedir() + sep) ? `~${file.slice(homedir().length)}` : file),
  },
  { heading: "started (UTC)", cell: ({ startedAt }) => startedAt.slice(0, 16).replace("T", " ") || "-" },
  { heading: "length", cell: ({ durationMs }) => duration(durationMs) },
  { heading: "agent", cell: ({ agent }) => agent },
  { heading: "version", cell: ({ agentVersion }) => agentVersion && shorten(agentVersion, 20) },
  { heading: "requests", cell: ({ requests }) => requests },
  { heading: "rejected", cell: ({ rejected }) => rejected },
  { heading: "unasked", cell: ({ unasked, approvalUnknown = 0 }) => unasked - approvalUnknown },
  { heading: "approval unknown", cell: ({ approvalUnknown }) => approvalUnknown },
  { heading: "cost", cell: costText },
  { heading: "size", cell: ({ bytes }) => size(bytes) },
  { heading: "first prompt", cell: ({ firstPrompt }) => shorten(firstPrompt, 50) },
];

export function listText(listings: readonly SessionListing[]): string {
  const columns = COLUMNS.filter(({ cell }) => listings.some((listing) => cell(listing) !== undefined));
  const rows = listings.map((listing) => columns.map(({ cell }) => String(cell(listing) ?? "-")));
  return paragraphs(table([columns.map(({ heading }) => dimCell(heading)), ...rows]));
}

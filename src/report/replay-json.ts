import type { Problem } from "../recording/reader.ts";
import type { Topic } from "../replay/overview.ts";
import type { Replay } from "../replay/results.ts";
import { summarise, unaskedIn } from "../replay/summary.ts";
import { jsonReport } from "./json.ts";

const PIECE_ITEMS = 200;

const lines = (items: readonly unknown[]): string => items.map((item) => jsonReport(item, 0)).join(",");

/** Most of a history ran unasked, so those calls are written first, as they come, and are not kept. */
export async function* replayJson(pieces: AsyncIterable<Replay<Topic[]>>, problems: Problem[]): AsyncGenerator<string> {
  const replays: Replay<Topic[]>[] = [];
  let opening: string | undefined = '{"unasked": [\n';
  for await (const piece of pieces) {
    replays.push({ ...piece, unasked: [] });
    if (piece.unasked.length === 0) continue;
    yield (opening ?? ",") + lines(unaskedIn(piece));
    opening = undefined;
  }
  const { unasked: _written, decisions, ...rest } = { ...summarise(replays), problems };
  yield `${opening ?? ""}], "decisions": [\n`;
  for (let start = 0; start < decisions.length; start += PIECE_ITEMS)
    yield (start > 0 ? "," : "") + lines(decisions.slice(start, start + PIECE_ITEMS));
  yield `]${Object.entries(rest)
    .map(([key, value]) => `, "${key}": ${jsonReport(value, 0)}`)
    .join("")}}\n`;
}

// The report that `summarise` gives, as JSON in pieces, since a long history's would not fit in memory.
import type { Problem } from "../recording/reader.ts";
import type { Replay } from "../replay/results.ts";
import { summarise, unaskedIn } from "../replay/summary.ts";
import { jsonReport } from "./json.ts";

const PIECE_ITEMS = 200;
const MOST_HELD = 5000;

/** Some items of a list that is one level down. */
const itemsText = (items: unknown[]): string => jsonReport([items]).slice("[\n  [".length, -"\n  ]\n]\n".length);

function* memberText(key: string, value: unknown): Generator<string> {
  if (!Array.isArray(value) || value.length === 0) return yield jsonReport({ [key]: value }).slice(1, -"\n}\n".length);
  for (let start = 0; start < value.length; start += PIECE_ITEMS)
    yield (start === 0 ? `\n  "${key}": [` : ",") + itemsText(value.slice(start, start + PIECE_ITEMS));
  yield "\n  ]";
}

/** Most of a history ran unasked, so once there are many such calls, they are written first, as they come. */
export async function* replayJson(pieces: AsyncIterable<Replay>, problems: Problem[]): AsyncGenerator<string> {
  const replays: Replay[] = [];
  let held = 0;
  let isStreaming = false;
  for await (const piece of pieces) {
    replays.push(piece);
    held += piece.unasked.length;
    if (held <= MOST_HELD) continue;
    for (const replay of isStreaming ? [piece] : replays) {
      while (replay.unasked.length > 0) {
        const items = unaskedIn({ unasked: replay.unasked.splice(0, MOST_HELD) });
        yield (isStreaming ? "," : '{\n  "unasked": [') + itemsText(items);
        isStreaming = true;
      }
    }
  }
  let before = isStreaming ? "\n  ]," : "{";
  for (const [key, value] of Object.entries({ ...summarise(replays), problems })) {
    if (key === "unasked" && isStreaming) continue;
    yield before;
    yield* memberText(key, value);
    before = ",";
  }
  yield "\n}\n";
}

// Reads a recording twice, once to judge it and once to tell it, so that its records are never all in memory.

import { eventsOf } from "../../recording/events.ts";
import { maskHeader, maskRecords } from "../../recording/mask-records.ts";
import type { Problem, Recording } from "../../recording/reader.ts";
import type { Header, SessionRecord } from "../../recording/records.ts";
import type { Masker } from "../../secrets/masker.ts";
import { buildConversation } from "../conversation.ts";
import { replayRecording } from "../replay.ts";
import type { Replay, ReplayOptions } from "../results.ts";
import type { Item } from "./items.ts";
import { createThreads, type Thread } from "./sessions.ts";

/** What `show --format json` prints. */
export interface Conversation {
  header: Header;
  agent: string;
  items: Item[];
  /** Whether the calls' verdicts come from a policy. */
  judged: boolean;
  /** The files of that policy. */
  policyFiles: string[];
  sessions: Thread[];
  refusals: Replay["refusals"];
  problems: Problem[];
}

export function maskedRecording(recording: Recording, masker: Masker | undefined): Recording {
  if (!masker || recording.header.masked) return recording;
  return {
    ...recording,
    header: maskHeader(recording.header, masker),
    records: maskRecords(recording.records, masker),
  };
}

function* firstOf<T>(items: Iterable<T>, amount: number): Generator<T> {
  let left = amount;
  for (const item of items) {
    if (left-- === 0) return;
    yield item;
  }
}

/** `records` reads again the records that the conversation was made from. */
export async function readConversation(
  open: () => Recording,
  { policy, masker }: Pick<ReplayOptions, "policy" | "masker">,
): Promise<{ conversation: Conversation; records(): Iterable<SessionRecord> }> {
  const original = open();
  let length = 0;
  function* counted(): Generator<SessionRecord> {
    for (const record of original.records) {
      length++;
      yield record;
    }
  }
  // Verdicts see the real values. By the end of the replay, the masker has seen every secret.
  const replay = await replayRecording({ ...original, records: counted() }, { policy, masker });

  /** A session that is still being recorded may have grown meanwhile. */
  function reopen(): Recording {
    const recording = open();
    return maskedRecording({ ...recording, records: firstOf(recording.records, length) }, masker);
  }

  const { header, records } = reopen();
  const sessions = createThreads(header, replay.dialect);
  const conversation = {
    header,
    agent: replay.dialect.id,
    items: buildConversation(eventsOf(records, header), replay, sessions),
    judged: policy !== undefined,
    policyFiles: policy?.layers.map(({ file }) => file) ?? [],
    sessions: sessions.list(),
    refusals: replay.refusals,
    problems: original.problems,
  };
  return { conversation, records: () => reopen().records };
}

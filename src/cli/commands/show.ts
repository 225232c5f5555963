import { basename, resolve } from "node:path";
import { parseFrame } from "../../acp/messages.ts";
import { InputError } from "../../base/errors.ts";
import { isLargerThan, writeTextFile } from "../../base/text-file.ts";
import { eventsOf } from "../../recording/events.ts";
import { maskHeader, maskRecords } from "../../recording/mask-records.ts";
import { openRecording, type Recording, startsAsRecording } from "../../recording/reader.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { buildConversation } from "../../replay/conversation.ts";
import { replayRecording } from "../../replay/replay.ts";
import { showHtml } from "../../report/html.ts";
import { jsonReport } from "../../report/json.ts";
import { contentOf, directionOf, frameLine, showText } from "../../report/show.ts";
import type { Masker } from "../../secrets/masker.ts";
import { finish, maskerFor, openWithProgress } from "../inputs.ts";
import { print, printEach, say } from "../io.ts";
import { loadPolicyAndWarn } from "../policies.ts";

interface Flags {
  policy?: string[];
  html?: string;
  full?: boolean;
  frames?: boolean;
  from?: string;
  method?: string;
  grep?: string;
  format: "text" | "json";
  mask?: boolean;
}

const CONVERSATION_LIMIT_MIB = 256;

function masked(recording: Recording, masker: Masker | undefined): Recording {
  if (!masker || recording.header.masked) return recording;
  return {
    ...recording,
    header: maskHeader(recording.header, masker),
    records: maskRecords(recording.records, masker),
  };
}

function isWanted(record: SessionRecord, { from, method, grep }: Flags): boolean {
  const hasMethod = (): boolean =>
    "raw" in record &&
    parseFrame(record.raw).some((message) => "method" in message && message.method.includes(method ?? ""));
  return (
    (from === undefined || directionOf(record).startsWith(from)) &&
    (grep === undefined || contentOf(record).includes(grep)) &&
    (method === undefined || hasMethod())
  );
}

async function showFrames(file: string, flags: Flags): Promise<number> {
  if (flags.html !== undefined)
    throw new InputError(
      "--html makes a page of the whole session, so it takes no frame filter. Drop one or the other.",
    );
  const { records, problems } = masked(openRecording(file), maskerFor(flags));
  const asJson = (record: SessionRecord): string =>
    jsonReport({ t: record.t, from: directionOf(record), line: contentOf(record) }, 0);
  await printEach(records, (record) =>
    isWanted(record, flags) ? (flags.format === "json" ? asJson : frameLine)(record) : "",
  );
  return finish(problems);
}

export async function show(file: string, flags: Flags): Promise<number> {
  if (flags.frames || (flags.from ?? flags.method ?? flags.grep) !== undefined) return showFrames(file, flags);
  const policy = flags.policy && loadPolicyAndWarn(flags.policy);
  if (isLargerThan(file, CONVERSATION_LIMIT_MIB)) {
    throw new InputError(
      `${file}: over the limit of ${CONVERSATION_LIMIT_MIB} MiB for a conversation. Use --frames, which has none.`,
    );
  }
  if (flags.html !== undefined && (resolve(flags.html) === resolve(file) || startsAsRecording(flags.html)))
    throw new InputError(`${flags.html}: the page would overwrite this recording. Give --html another name.`);
  const masker = maskerFor(flags);
  const opened = openWithProgress(file);
  const recording = { ...opened, records: [...opened.records] };
  // Verdicts see the real values. By the end of the replay, the masker has seen every secret.
  const replay = await replayRecording(recording, { policy, masker });
  const { header, records: lazyRecords } = masked(recording, masker);
  const records = [...lazyRecords];
  const shown = {
    header,
    agent: replay.dialect.id,
    items: buildConversation(eventsOf(records), replay),
    judged: policy !== undefined,
  };

  if (flags.html !== undefined) {
    writeTextFile(flags.html, showHtml(basename(file), shown, records), 0o600);
    say(`wrote ${flags.html}`);
  } else await print(flags.format === "json" ? jsonReport(shown) : showText(shown, flags.full ?? false));
  return finish(recording.problems);
}

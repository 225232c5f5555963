import { statSync } from "node:fs";
import { basename } from "node:path";
import { parseFrame } from "../../acp/messages.ts";
import { InputError } from "../../base/errors.ts";
import { checkOutput } from "../../base/output-check.ts";
import { isLargerThan, writeTextFile } from "../../base/text-file.ts";
import { openRecording, type Recording } from "../../recording/reader.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { maskedRecording, readConversation } from "../../replay/conversation/read.ts";
import { contentOf, directionOf, frameLine } from "../../report/frames.ts";
import { pageOf } from "../../report/html.ts";
import { jsonPieces, jsonReport } from "../../report/json.ts";
import { showLines } from "../../report/show.ts";
import { finish, maskerFor, openWithProgress } from "../inputs.ts";
import { printEach, say } from "../io.ts";
import { collectSooner } from "../memory.ts";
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

const tooLarge = (file: string): InputError =>
  new InputError(
    `${file}: over the limit of ${CONVERSATION_LIMIT_MIB} MiB for a conversation. Use --frames, which has none.`,
  );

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
  const { records, problems } = maskedRecording(openRecording(file), maskerFor(flags));
  const asJson = (record: SessionRecord): string =>
    jsonReport({ t: record.t, from: directionOf(record), line: contentOf(record) }, 0);
  await printEach(records, (record) =>
    isWanted(record, flags) ? (flags.format === "json" ? asJson : frameLine)(record) : "",
  );
  return finish(problems);
}

/** Gives a way to read the records afresh, as often as needed. Only a pipe's have to be held in memory. */
function rereadable(file: string): () => Recording {
  if (isLargerThan(file, CONVERSATION_LIMIT_MIB)) throw tooLarge(file);
  if (statSync(file).isFile()) return () => openWithProgress(file);
  const piped = openRecording(file, (bytesRead) => {
    if (bytesRead > CONVERSATION_LIMIT_MIB * 2 ** 20) throw tooLarge(file);
  });
  const records = [...piped.records];
  return () => ({ ...piped, records });
}

export async function show(file: string, flags: Flags): Promise<number> {
  if (flags.frames || (flags.from ?? flags.method ?? flags.grep) !== undefined) return showFrames(file, flags);
  collectSooner();
  const policy = flags.policy && loadPolicyAndWarn(flags.policy);
  if (flags.html !== undefined) checkOutput(flags.html, "a page", [file, ...(flags.policy ?? [])]);
  const { conversation, records } = await readConversation(rereadable(file), { policy, masker: maskerFor(flags) });

  if (flags.html !== undefined) {
    writeTextFile(flags.html, pageOf(basename(file), conversation, records()), 0o600);
    say(`wrote ${flags.html}`);
  } else if (flags.format === "json") await printEach(jsonPieces(conversation), (piece) => piece);
  else await printEach(showLines(conversation, flags.full ?? false), (line) => `${line}\n`);
  return finish(conversation.problems);
}

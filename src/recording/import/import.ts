import { homedir } from "node:os";
import { MAX_FRAME_BYTES } from "../../acp/frames.ts";
import { parseFrame, type Request } from "../../acp/messages.ts";
import { unpackedBlocks } from "../../base/compressed.ts";
import { asString, tryParseJson } from "../../base/json.ts";
import { readTextFile } from "../../base/text-file.ts";
import { flavourOf } from "../../model/place.ts";
import type { Problem } from "../reader.ts";
import type { Header, SessionRecord } from "../records.ts";
import { reportedUnasked } from "./behind-proxy.ts";
import { capture } from "./capture.ts";
import { devtools } from "./devtools.ts";
import { homeAbove } from "./home.ts";
import { failAt, type Given, type Imported, type Importer, type Log } from "./importer.ts";
import { jetbrains } from "./jetbrains.ts";
import { acpxExport, jsonRpcLines } from "./json-rpc.ts";
import { transcriptOfText, transcriptsAt } from "./transcript.ts";
import { importTranscripts } from "./transcript-records.ts";
import { zed } from "./zed.ts";

const IMPORTERS: readonly Importer[] = [zed, acpxExport, devtools, capture, jsonRpcLines, jetbrains];
const LIMIT_MIB = 256;
/** No session lasts as long as this, so a greater time is a date. */
const EPOCH_THRESHOLD = 1e11;

function clientRequests(records: SessionRecord[]): Request[] {
  return records
    .flatMap((record) => (record.type === "frame" && record.from === "client" ? parseFrame(record.raw) : []))
    .filter((message) => message.type === "request");
}

function placed(record: SessionRecord, { workspace, home }: Given): SessionRecord {
  if (record.type !== "call") return record;
  return { ...record, place: { workspace: workspace ?? record.place.workspace, home: home ?? record.place.home } };
}

function chooseImporter(log: Log): Importer {
  if (log.text.trim() === "") failAt(log, "", "the file is empty. Give a log of ACP traffic");
  const names = IMPORTERS.map(({ name }) => name).join(", ");
  return (
    IMPORTERS.find((importer) => importer.recognises(log)) ??
    failAt(log, "", `not a whole log in a format that can be imported. Give one of: ${names}, or an agent's transcript`)
  );
}

/** A log that was pasted into an issue or a chat comes back in a code fence. */
function withoutFence(text: string): string {
  const fence = /^\s*(`{3,}|~{3,})[\w-]*[ \t]*(?=\r?\n)/.exec(text);
  if (!fence?.[1]) return text;
  const inside = text.slice(fence[0].length).trimEnd();
  return inside.endsWith(fence[1]) ? inside.slice(0, -fence[1].length) : inside;
}

export function importText(pasted: string, file: string, given: Given = {}): Imported {
  const text = withoutFence(pasted);
  const transcript = transcriptOfText(text, file);
  if (transcript) return importTranscripts(transcript, [], given);
  const problems: Problem[] = [];
  const note = (message: string): number =>
    problems.push({ kind: "skipped", offset: 0, message: `${file}: ${message}` });
  const firstObject = tryParseJson(/^[ \t]*\{[^\n]*/m.exec(text)?.[0] ?? "");
  const log: Log = { file, text, json: tryParseJson(text), firstObject, note };
  const importer = chooseImporter(log);
  const read = importer.read(log);
  if (!read.some(({ type }) => type === "frame" || type === "event"))
    failAt(log, "", `this ${importer.name} holds no frames. Copy the log again while the agent runs`);
  for (const [index, record] of read.entries()) {
    const isFrame = "raw" in record && record.type !== "stderr";
    if (isFrame && record.raw.length > MAX_FRAME_BYTES)
      failAt(log, `: frame ${index + 1}`, "over the limit of 64 MiB. Remove it");
    if (isFrame && record.raw.includes("\n"))
      failAt(log, `: frame ${index + 1}`, "holds a line break, which no frame can. Write it on one line");
  }

  const firstTime = read[0]?.t ?? 0;
  const start = firstTime > EPOCH_THRESHOLD && firstTime < 1e15 ? firstTime : 0;
  const records = read.map((record) => placed({ ...record, t: Math.max(0, record.t - start) }, given));
  // An exported transcript has no handshake, and each of its calls says where it was made.
  const first = records.find((record) => record.type === "call");
  const requests = clientRequests(records);
  const cwd =
    given.workspace ?? first?.place.workspace ?? requests.map(({ params }) => asString(params.cwd)).find(Boolean);
  const home = given.home ?? first?.place.home ?? homeAbove(cwd ?? "");
  const unasked = reportedUnasked(records) ?? (given.governed || importer.saysGoverned?.(log) ? [] : undefined);
  const lacks = [
    ...importer.lacks,
    ...(unasked ? ["the requests that acp-fx answered before the editor saw them (`acp-fx record` keeps those)"] : []),
    ...(first || requests.some(({ method }) => method === "initialize")
      ? []
      : ["the handshake (so the agent is unknown)"]),
    ...(cwd ? [] : [`the workspace (taken as ${process.cwd()}; set it with --workspace)`]),
    ...(given.home ? [] : [`the home folder (taken as ${home ?? homedir()}; set it with --home)`]),
    "how the disk resolved symbolic links",
    "which of acp-fx's own files were protected",
  ];
  const header: Header = {
    command: [],
    cwd: cwd ?? process.cwd(),
    home: home ?? homedir(),
    pathFlavour: flavourOf(cwd ?? process.cwd()),
    protectedPaths: [],
    startedAt: start ? new Date(start).toISOString() : "",
    masked: false,
    workspace: given.workspace,
    ...(unasked && { reportedUnasked: unasked }),
  };
  return { format: importer.name, header, records, lacks, problems };
}

/** A transcript is streamed, so it may be of any size. */
export function importLog(file: string, given: Given): Imported {
  const [transcript, ...others] = transcriptsAt(file);
  if (transcript) return importTranscripts(transcript, others, given);
  return importText(readTextFile(file, LIMIT_MIB, unpackedBlocks).text, file, given);
}

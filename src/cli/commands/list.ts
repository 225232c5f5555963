import { InputError } from "../../base/errors.ts";
import { defaultRecordingFolder } from "../../base/own-files.ts";
import { createOmissions } from "../../recording/import/omissions.ts";
import type { Problem } from "../../recording/reader.ts";
import { describeRecording, describeSession, type SessionListing } from "../../replay/listing.ts";
import { jsonReport } from "../../report/json.ts";
import { listText } from "../../report/list.ts";
import { checkHistoryFlags, type HistoryFlags, historySessions, NoHistoryError, namedSessions } from "../history.ts";
import { findRecordings, finish, openWithProgress } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";
import { sortFiles } from "../sources.ts";

export async function list(paths: string[], flags: HistoryFlags & { format: "text" | "json" }): Promise<number> {
  const since = checkHistoryFlags(flags);
  const problems: Problem[] = [];
  const omissions = createOmissions(flags.history);
  const { recordings: files, logs, transcripts } = sortFiles(paths, problems, omissions);
  if (paths.length === 0 && !flags.history) files.push(...findRecordings([]));
  const listings: SessionListing[] = [];
  let status: number = EXIT.ok;

  /** One bad file must not hide the others. */
  async function attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      say(error.message);
      if (!(error instanceof NoHistoryError)) status = EXIT.badInput;
    }
  }

  for (const file of [...files, ...logs])
    await attempt(async () => {
      if (logs.includes(file))
        throw new InputError(`${file}: an audit log, not a session. Read it with \`acp-fx audit\`.`);
      listings.push(await describeRecording(openWithProgress(file)));
    });
  for (const transcript of transcripts)
    await attempt(() => {
      for (const { session, bytes } of namedSessions([transcript], omissions))
        listings.push(describeSession(session, bytes));
    });
  if (flags.history)
    await attempt(() => {
      for (const { session, bytes } of historySessions(flags, omissions))
        listings.push(describeSession(session, bytes));
    });
  else if (files.length + logs.length + transcripts.length === 0)
    say(
      `no recordings in ${paths.join(", ") || defaultRecordingFolder()}. Make one with \`acp-fx record -- COMMAND\`, where COMMAND starts your agent.`,
    );

  const recordings = listings.filter(({ startedAt, durationMs }) => !(Date.parse(startedAt) + durationMs < since));
  if (flags.history) recordings.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  if (flags.format === "json") await print(jsonReport({ recordings }));
  else if (recordings.length > 0) await print(listText(recordings));
  return finish([...recordings.flatMap((listing) => listing.problems), ...problems, ...omissions.problems()], status);
}

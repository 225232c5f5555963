import { InputError } from "../../base/errors.ts";
import { defaultRecordingFolder } from "../../base/own-files.ts";
import { describeRecording, type Listing } from "../../replay/listing.ts";
import { jsonReport } from "../../report/json.ts";
import { listText } from "../../report/list.ts";
import { findRecordings, finish, openWithProgress } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";

export async function list(paths: string[], { format }: { format: "text" | "json" }): Promise<number> {
  const files = findRecordings(paths);
  const recordings: Listing[] = [];
  for (const file of files) {
    try {
      recordings.push(await describeRecording(openWithProgress(file)));
    } catch (error) {
      // One bad file must not hide the others.
      if (!(error instanceof InputError)) throw error;
      say(error.message);
    }
  }
  if (files.length === 0)
    say(`no recordings in ${paths.join(", ") || defaultRecordingFolder()}. Make one with \`acp-fx record -- fx acp\`.`);
  if (format === "json") await print(jsonReport({ recordings }));
  else if (recordings.length > 0) await print(listText(recordings));
  return finish(
    recordings.flatMap(({ problems }) => problems),
    recordings.length < files.length ? EXIT.badInput : EXIT.ok,
  );
}

import { count } from "../../base/text.ts";
import { importLog } from "../../recording/import/import.ts";
import { writeRecording } from "../../recording/journal.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { finish, maskerFor } from "../inputs.ts";
import { say } from "../io.ts";
import { folderPath } from "../policies.ts";

export function importCommand(
  file: string,
  flags: { output: string; workspace?: string; home?: string; governed?: boolean; mask?: boolean },
): number {
  const [workspace, home] = [flags.workspace, flags.home].map((path) => path && folderPath(path));
  const { format, header, records, lacks, problems } = importLog(file, { workspace, home, governed: flags.governed });
  const masker = maskerFor(flags);
  const written = { frame: 0, call: 0 };
  function* counted(): Generator<SessionRecord> {
    for (const record of records) {
      if (record.type === "frame" || record.type === "call") written[record.type]++;
      yield record;
    }
  }
  writeRecording(flags.output, header, (pass) => (pass === "write" ? counted() : records), masker);
  const held = written.frame > 0 ? count(written.frame, "frame") : count(written.call, "call");
  say(
    `wrote ${flags.output}: ${held} from this ${format}${masker ? `, ${count(masker.count(), "secret")} masked` : ""}`,
  );
  const status = finish(problems);
  say(`the log lacks ${lacks.join("; ")}`);
  return status;
}

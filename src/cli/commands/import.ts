import { count } from "../../base/text.ts";
import { importLog } from "../../recording/import/import.ts";
import { writeRecording } from "../../recording/journal.ts";
import { maskerFor } from "../inputs.ts";
import { EXIT, say } from "../io.ts";
import { folderPath } from "../policies.ts";

export function importCommand(
  file: string,
  flags: { output: string; workspace?: string; home?: string; mask?: boolean },
): number {
  const [workspace, home] = [flags.workspace, flags.home].map((path) => path && folderPath(path));
  const { format, header, records, lacks, notes } = importLog(file, { workspace, home });
  const masker = maskerFor(flags);
  writeRecording(flags.output, header, () => records, masker);
  const frames = records.filter(({ type }) => type === "frame").length;
  say(
    `wrote ${flags.output}: ${count(frames, "frame")} from this ${format}${masker ? `, ${count(masker.count(), "secret")} masked` : ""}`,
  );
  for (const note of notes) say(`warning: ${file}: ${note}`);
  say(`the log lacks ${lacks.join("; ")}`);
  return EXIT.ok;
}

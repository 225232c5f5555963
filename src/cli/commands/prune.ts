import { rmSync, statSync } from "node:fs";
import { InputError, withFile } from "../../base/errors.ts";
import { count, printable } from "../../base/text.ts";
import { openRecording } from "../../recording/reader.ts";
import { jsonReport } from "../../report/json.ts";
import { readAge } from "../ages.ts";
import { findRecordings } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";

/** Only what is known to be one of ours is ever removed. */
function isRecording(file: string): boolean {
  try {
    const [_first] = openRecording(file).records;
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    say(`kept ${error.message}`);
    return false;
  }
}

/** Age counts from the last write, so that a session that is still going is never old. */
export async function prune(
  paths: string[],
  flags: { olderThan: string; dryRun?: boolean; format: "text" | "json" },
): Promise<number> {
  const cutoff = Date.now() - readAge(flags.olderThan, "--older-than");
  const old = findRecordings(paths, { skipsLinkedFolders: true }).filter(
    (file) => withFile(file, "read", () => statSync(file)).mtimeMs < cutoff && isRecording(file),
  );
  if (!flags.dryRun) for (const file of old) withFile(file, "write", () => rmSync(file));
  const total = `${flags.dryRun ? "Would remove" : "Removed"} ${count(old.length, "recording")}.`;
  await print(
    flags.format === "json"
      ? jsonReport({ removed: old, dryRun: flags.dryRun ?? false })
      : `${[...old.map(printable), total].join("\n")}\n`,
  );
  return EXIT.ok;
}

import { createFile } from "../../base/new-file.ts";
import { count } from "../../base/text.ts";
import { inBatches } from "../../recording/batches.ts";
import { captureLine, transcriptLine } from "../../recording/import/capture.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { finish, openWithProgress } from "../inputs.ts";
import { printEach, say } from "../io.ts";

interface Flags {
  withProxy?: boolean;
  output?: string;
}

export async function exportCommand(file: string, { withProxy, output }: Flags): Promise<number> {
  const { header, records, problems } = openWithProgress(file, output !== undefined || !process.stdout.isTTY);
  let leftOut = 0;
  let hookCalls = 0;
  function lineOf(record: SessionRecord): string {
    if (record.type === "sent" && !withProxy) leftOut++;
    if (record.type === "hook") hookCalls++;
    if (record.type === "event" || record.type === "call") return `${transcriptLine(record)}\n`;
    return record.type === "frame" || (record.type === "sent" && withProxy) ? `${captureLine(record)}\n` : "";
  }
  function* blocks(): Generator<Buffer> {
    for (const batch of inBatches(records)) yield Buffer.from(batch.map(lineOf).join(""));
  }
  if (output === undefined) await printEach(records, lineOf);
  else createFile(output, blocks(), 0o600);

  if (leftOut > 0) say(`left out ${count(leftOut, "frame")} that the proxy itself sent; --with-proxy includes them.`);
  if (hookCalls > 0)
    say(`left out ${count(hookCalls, "hook call")}, which a capture cannot hold; \`show --frames\` has them.`);
  if (header.protectedPaths.length > 0)
    say(
      `left out ${count(header.protectedPaths.length, "protected path")}, which a capture cannot hold, so an import may judge a change to them differently: ${header.protectedPaths.join(", ")}`,
    );
  return finish(problems);
}

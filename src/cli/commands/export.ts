import { count } from "../../base/text.ts";
import { captureLine, transcriptLine } from "../../recording/import/capture.ts";
import { finish, openWithProgress } from "../inputs.ts";
import { printEach, say } from "../io.ts";

export async function exportCommand(file: string, { withProxy }: { withProxy?: boolean }): Promise<number> {
  const { records, problems } = openWithProgress(file, !process.stdout.isTTY);
  let leftOut = 0;
  let hookCalls = 0;
  await printEach(records, (record) => {
    if (record.type === "sent" && !withProxy) leftOut++;
    if (record.type === "hook") hookCalls++;
    if (record.type === "event" || record.type === "call") return `${transcriptLine(record)}\n`;
    return record.type === "frame" || (record.type === "sent" && withProxy) ? `${captureLine(record)}\n` : "";
  });
  if (leftOut > 0) say(`left out ${count(leftOut, "frame")} that the proxy itself sent; --with-proxy includes them.`);
  if (hookCalls > 0)
    say(`left out ${count(hookCalls, "hook call")}, which a capture cannot hold; \`show --frames\` has them.`);
  return finish(problems);
}

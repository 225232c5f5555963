import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { isFolder } from "../../base/folders.ts";
import type { JsonObject } from "../../base/json.ts";
import { defaultAuditLog } from "../../base/own-files.ts";
import { count } from "../../base/text.ts";
import { type AuditSummary, addToSummary, mergeByTime, queryAudit } from "../../decision/audit-query.ts";
import type { Problem } from "../../recording/reader.ts";
import { isAuditLog, rowAsLogged } from "../../replay/audit.ts";
import { createTally } from "../../replay/overview.ts";
import { auditLine, auditSummaryText } from "../../report/audit.ts";
import { jsonReport } from "../../report/json.ts";
import { topText } from "../../report/overview.ts";
import { readTime } from "../ages.ts";
import { filesByContent, finish } from "../inputs.ts";
import { print, printEach, say } from "../io.ts";

interface Flags {
  audit?: string;
  since?: string;
  until?: string;
  verdict?: string;
  session?: string;
  summary?: boolean;
  top?: boolean;
  format: "text" | "json";
}

function findLogs(given: string[], problems: Problem[]): string[] {
  if (given.length === 0 && !existsSync(defaultAuditLog()))
    throw new InputError(`${defaultAuditLog()}: no audit log yet. One is written as soon as acp-fx governs a session.`);
  const files = (given.length > 0 ? given : [defaultAuditLog()]).flatMap((path) =>
    isFolder(path) ? filesByContent(path, isAuditLog, "an audit log", problems) : path,
  );
  if (files.length > 0) return [...new Map(files.map((file) => [resolve(file), file])).values()];
  const unread = problems.map(({ message }) => ` ${message}`).join("");
  throw new InputError(`${given.join(", ")}: no audit logs here. Check the path.${unread}`);
}

export async function audit(given: string[], flags: Flags): Promise<number> {
  const problems: Problem[] = [];
  const logs = findLogs(given.length > 0 ? given : [flags.audit ?? []].flat(), problems).map((file) => ({
    file,
    unreadable: [] as number[],
  }));
  const [since, until] = (["since", "until"] as const).map((flag) =>
    flags[flag] === undefined ? undefined : readTime(flags[flag], `--${flag}`),
  );
  const filter = { since, until, verdict: flags.verdict, session: flags.session };
  const summary: AuditSummary = { decisions: 0, verdicts: { allow: 0, ask: 0, deny: 0 }, by: {}, events: {} };
  const top = flags.top ? createTally() : undefined;
  const isJson = flags.format === "json";
  let shown = 0;
  const toText = (entry: JsonObject): string => {
    addToSummary(summary, entry);
    const row = top && rowAsLogged(entry);
    if (row) top.addRequest(row);
    if (flags.summary || top) return "";
    shown++;
    return isJson
      ? `${shown === 1 ? '{"entries": [\n' : ","}${jsonReport(entry, 0)}`
      : auditLine(entry, logs.length > 1);
  };
  await printEach(mergeByTime(logs.map(({ file, unreadable }) => queryAudit(file, filter, unreadable))), toText);
  if (isJson) {
    const topField = top ? `"top": ${jsonReport(top.overview(), 0)}, ` : "";
    await print(`${shown === 0 ? '{"entries": [' : ""}], ${topField}"summary": ${jsonReport(summary, 0)}}\n`);
  } else await print((top ? `${topText(top.overview())}\n` : shown > 0 ? "\n" : "") + auditSummaryText(summary));

  for (const { file, unreadable } of logs.filter((log) => log.unreadable.length > 0))
    say(
      `warning: ${file}:${unreadable[0]}: skipped ${count(unreadable.length, "incomplete entry", "incomplete entries")}, as a full disk or a kill leaves.`,
    );
  return finish(problems);
}

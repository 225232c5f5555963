import { existsSync } from "node:fs";
import { InputError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { defaultAuditLog } from "../../base/own-files.ts";
import { count } from "../../base/text.ts";
import { type AuditSummary, addToSummary, queryAudit } from "../../decision/audit-query.ts";
import { auditLine, auditSummaryText } from "../../report/audit.ts";
import { jsonReport } from "../../report/json.ts";
import { readTime } from "../ages.ts";
import { EXIT, print, printEach, say } from "../io.ts";

interface Flags {
  audit?: string;
  since?: string;
  until?: string;
  verdict?: string;
  session?: string;
  summary?: boolean;
  format: "text" | "json";
}

export async function audit(given: string | undefined, flags: Flags): Promise<number> {
  const file = given ?? flags.audit ?? defaultAuditLog();
  if (file === defaultAuditLog() && !existsSync(file))
    throw new InputError(`${file}: no audit log yet. One is written as soon as acp-fx governs a session.`);
  const [since, until] = (["since", "until"] as const).map((flag) =>
    flags[flag] === undefined ? undefined : readTime(flags[flag], `--${flag}`),
  );
  const unreadable: number[] = [];
  const summary: AuditSummary = { decisions: 0, verdicts: { allow: 0, ask: 0, deny: 0 }, by: {}, events: {} };
  const isJson = flags.format === "json";
  let shown = 0;
  const toText = (entry: JsonObject): string => {
    addToSummary(summary, entry);
    if (flags.summary) return "";
    shown++;
    return isJson ? `${shown === 1 ? '{"entries": [\n' : ","}${jsonReport(entry, 0)}` : auditLine(entry);
  };
  await printEach(
    queryAudit(file, { since, until, verdict: flags.verdict, session: flags.session }, unreadable),
    toText,
  );
  if (isJson) await print(`${shown === 0 ? '{"entries": [' : ""}], "summary": ${jsonReport(summary, 0)}}\n`);
  else await print((shown > 0 ? "\n" : "") + auditSummaryText(summary));

  if (unreadable.length > 0)
    say(
      `warning: ${file}:${unreadable[0]}: skipped ${count(unreadable.length, "incomplete entry", "incomplete entries")}, as a full disk or a kill leaves.`,
    );
  return EXIT.ok;
}

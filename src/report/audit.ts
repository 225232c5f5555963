import type { JsonObject } from "../base/json.ts";
import { count, printable, shorten } from "../base/text.ts";
import { TERMINAL_HOOK_ID } from "../decision/audit-entry.ts";
import type { AuditSummary } from "../decision/audit-query.ts";
import { outcomeOf } from "../model/decision.ts";
import { DECISION, readStored, upgradeDecision } from "../model/stored.ts";
import { callText, paintVerdict, style } from "./terminal.ts";

const text = (value: unknown): string => printable(typeof value === "string" ? value : "");

function outcomeText(entry: JsonObject): string {
  const decision = readStored(DECISION, entry);
  if (!decision) return `${text(entry.answer)} by ${text(entry.by)}`;
  const { answer, by, leftToAgent } = upgradeDecision(decision);
  if (leftToAgent) return "left to the agent";
  // The agent asks, and does not tell its hook the answer.
  if (answer === "unanswered") return entry.requestId === TERMINAL_HOOK_ID ? "put to the person" : "never answered";
  return `${answer.endsWith("_always") ? "always " : ""}${outcomeOf(answer)} by ${by}`;
}

function columnsOf(entry: JsonObject): [label: string, outcome: string, detail: string] {
  switch (entry.event) {
    case "decision":
      return [
        text(entry.combined ?? entry.verdict) || "-",
        entry.shadow && entry.leftToAgent ? "shadow: left to agent" : outcomeText(entry),
        callText({ category: text(entry.category) || "bash", subject: text(entry.subject) }),
      ];
    case "refusal":
      return ["deny", text(entry.method), text(entry.subject)];
    case "mode":
      return ["mode", `${text(entry.outcome)} (${text(entry.by)})`, text(entry.mode)];
    case "output":
      return ["output", `${text(entry.action)} by gateway`, text(entry.reason ?? entry.toolCallId)];
    default:
      return [
        entry.event === "unasked-command" ? "↳" : text(entry.event),
        text(entry.kind),
        text(entry.subject ?? entry.title),
      ];
  }
}

/** The columns have fixed widths, so that a log of any size can be printed as it is read. */
export function auditLine(entry: JsonObject, namesWriter: boolean): string {
  const [label, outcome, detail] = columnsOf(entry);
  const when = text(entry.at)
    .replace("T", " ")
    .replace(/\.\d+Z$/, "Z");
  const writer = entry.user ? `${text(entry.user)}@${text(entry.host)}` : "-";
  const who = namesWriter ? `${shorten(writer, 20).padEnd(20)}  ` : "";
  return `${style.dim(`${when}  ${who}${text(entry.sessionId).slice(0, 13).padEnd(13)}`)}  ${paintVerdict(label, label.padEnd(7))}  ${outcome.padEnd(25)}  ${shorten(detail, 200)}\n`;
}

export function auditSummaryText({ decisions, verdicts, by, events, inShadow }: AuditSummary): string {
  const list = (counts: Record<string, number>, joint = " "): string =>
    Object.entries(counts)
      .filter(([, amount]) => amount > 0)
      .map(([name, amount]) => `${amount}${joint}${printable(name)}`)
      .join(", ");
  const { "unasked-command": _details, ...others } = events;
  const sentences = [
    `${count(decisions, "decision")}${list(verdicts) && `: ${list(verdicts)}`}.`,
    inShadow && `In shadow, ${count(inShadow.deny ?? 0, "call")} would have been denied.`,
    list(by) && `Answered: ${list(by, " by ")}.`,
    list(others) && `Other events: ${list(others)}.`,
  ];
  return `${sentences.filter(Boolean).join(" ")}\n`;
}

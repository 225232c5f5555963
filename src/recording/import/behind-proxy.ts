// An editor's log of a session that acp-fx governed lacks every request that acp-fx answered itself.

import { parseFrame, updateOf } from "../../acp/messages.ts";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { PREFIXES } from "../../decision/prefixes.ts";
import type { SessionRecord } from "../records.ts";

const CODE_SPAN = /^\n\n`+ (.*) `+\n\n$/;

export function noticeIn({ sessionUpdate, title, content }: JsonObject): string | undefined {
  const text =
    sessionUpdate === "notice" ? asString(title) : CODE_SPAN.exec(asString(asObject(content).text) ?? "")?.[1];
  return text?.startsWith(`${PREFIXES.plain} `) ? text : undefined;
}

/** If the log has notices from acp-fx: the calls that it reported as unasked. Each report follows its call's update. */
export function reportedUnasked(records: readonly SessionRecord[]): string[] | undefined {
  if (!records.some((record) => record.type === "frame" && record.raw.includes(PREFIXES.plain))) return undefined;
  let reported: string[] | undefined;
  let latestCall: string | undefined;
  for (const record of records) {
    if (record.type !== "frame" || record.from !== "agent") continue;
    for (const update of parseFrame(record.raw).map((message) => updateOf(message) ?? {})) {
      latestCall = asString(update.toolCallId) ?? latestCall;
      const notice = noticeIn(update);
      if (notice === undefined) continue;
      reported ??= [];
      if (latestCall !== undefined && notice.includes('" ran with no permission request')) reported.push(latestCall);
    }
  }
  return reported;
}

import { updateText } from "../acp/messages.ts";
import { compareVersions } from "../agents/dialects.ts";
import { lookUp } from "../base/json.ts";
import { codeFence, printable, shorten } from "../base/text.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Peers } from "./connection.ts";

/** Editors render messages as Markdown. In a code span, a command cannot become a link or an image. */
function asMarkdown(message: string): string {
  const fence = codeFence(message);
  return `\n\n${fence} ${message} ${fence}\n\n`;
}

/** Gives the frame that shows a message of ours in the editor. */
export function createNoticeWriter(peers: Peers): (sessionId: string, message: string) => string {
  let count = 0;
  return (sessionId, message) => {
    const title = printable(message);
    if (peers.clientShowsNotices) return updateText(sessionId, { sessionUpdate: "notice", severity: "warning", title });
    return updateText(sessionId, {
      sessionUpdate: "agent_message_chunk",
      content: { type: "text", text: asMarkdown(title) },
      messageId: peers.protocolVersion >= 2 ? `acp-fx-notice-${++count}` : undefined,
    });
  };
}

export function describeNewerAgent({ dialect, agentName, agentVersion }: Peers): string | undefined {
  const known = lookUp(dialect.newestKnown, agentName);
  if (known === undefined || compareVersions(agentVersion, known) <= 0) return undefined;
  return `${PREFIXES.plain} ${dialect.name} ${shorten(agentVersion, 40)} is newer than ${known}, the newest that acp-fx knows, so a rule may miss a call that has changed. Look for an update of acp-fx.`;
}

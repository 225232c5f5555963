import { updateText } from "../acp/messages.ts";
import { codeFence, printable } from "../base/text.ts";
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

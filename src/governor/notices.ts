import { updateText } from "../acp/messages.ts";
import { lookUp } from "../base/json.ts";
import { codeFence, compareVersions, printable, shorten } from "../base/text.ts";
import { governs } from "../decision/decide.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import type { Peers, Session } from "./connection.ts";
import { rootOf } from "./connection.ts";
import type { Effect } from "./effects.ts";
import { warn } from "./effects.ts";
import type { GovernorOptions } from "./ports.ts";

/** Editors render messages as Markdown. In a code span, a command cannot become a link or an image. */
function asMarkdown(message: string): string {
  const fence = codeFence(message);
  return `\n\n${fence} ${message} ${fence}\n\n`;
}

function describeNewerAgent({ dialect, agentName, agentVersion }: Peers): string | undefined {
  const known = lookUp(dialect.newestKnown, agentName);
  if (known === undefined || compareVersions(agentVersion, known) <= 0) return undefined;
  return `${PREFIXES.plain} ${dialect.name} ${shorten(agentVersion, 40)} is newer than ${known}, the newest that acp-fx knows, so a rule may miss a call that has changed. Look for an update of acp-fx.`;
}

/** What acp-fx has to tell the person of the session as a whole. Some editors drop what comes outside a turn. */
export interface Notices {
  /** The frame that shows a message of ours in the editor. Nothing, if it has to wait for the session's next turn. */
  frameFor(session: Session, message: string, isInTurn?: boolean): string | undefined;
  /** Says it on stderr now, and in the editor at each session's next turn. */
  announce(message: string): Effect;
  onHandshake(): Effect[];
  /** What this session has not been told yet. For when a turn starts, or the agent asks about a call. */
  due(session: Session): Effect[];
}

export function createNotices(options: GovernorOptions, peers: Peers): Notices {
  const announcements: string[] = [];
  const told = new WeakMap<Session, number>();
  const waiting = new WeakMap<Session, Set<string>>();
  /** These are said in one session only. */
  const once: string[] = [];
  let count = 0;
  let isStale = false;

  function announce(message: string): Effect {
    announcements.push(message);
    return warn(message);
  }

  function noticeStalePolicy(): Effect[] {
    const file = isStale ? undefined : options.changedPolicyFile?.();
    if (file === undefined) return [];
    isStale = true;
    const remains = `The rules as they were at the start (sha256 ${options.policyHash}) stay in force until you restart the agent`;
    return [announce(`${PREFIXES.plain} ${file} has changed on disk. ${remains}`)];
  }

  return {
    announce,
    frameFor(session, message, isInTurn) {
      const { id: sessionId, isAtRest } = session;
      const title = printable(message);
      if (peers.clientShowsNotices)
        return updateText(sessionId, { sessionUpdate: "notice", severity: "warning", title });
      if (isAtRest && !isInTurn)
        return void waiting.set(session, (waiting.get(session) ?? new Set<string>()).add(message));
      return updateText(sessionId, {
        sessionUpdate: "agent_message_chunk",
        content: { type: "text", text: asMarkdown(title) },
        messageId: peers.protocolVersion >= 2 ? `acp-fx-notice-${++count}` : undefined,
      });
    },
    onHandshake() {
      const newer = governs(options) ? describeNewerAgent(peers) : undefined;
      return newer && once.push(newer) ? [warn(newer)] : [];
    },
    due(asking) {
      const session = rootOf(asking);
      session.isAtRest = false;
      const warnings = noticeStalePolicy();
      const messages = [...announcements.slice(told.get(session)), ...once.splice(0), ...(waiting.get(session) ?? [])];
      waiting.delete(session);
      told.set(session, announcements.length);
      return [...warnings, ...messages.map((message): Effect => ({ type: "notify", session, message }))];
    },
  };
}

// A hook's call as a permission request of our own, for the editor to put to the person.

import type { PermissionOption } from "@agentclientprotocol/sdk";
import { PERMISSION_METHOD, relayedUpdateText } from "../acp/messages.ts";
import type { JsonObject } from "../base/json.ts";

const OWN_ID = "acp-fx-hook-";

/** The id of the request, as JSON. It counts hook calls, not questions, so it is the same under any policy. */
export const questionKey = (hookId: number): string => `"${OWN_ID}${hookId}"`;
export const isQuestionKey = (key: string): boolean => key.startsWith(`"${OWN_ID}`);

export const QUESTION_OPTIONS: PermissionOption[] = [
  { optionId: "allow_once", kind: "allow_once", name: "Allow" },
  { optionId: "allow_always", kind: "allow_always", name: "Allow for this session" },
  { optionId: "reject_once", kind: "reject_once", name: "Reject" },
];

/** `about` is the members that say what is asked. */
export function questionText(key: string, sessionId: string, about: JsonObject): string {
  const params = { sessionId, ...about, options: QUESTION_OPTIONS };
  return JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(key), method: PERMISSION_METHOD, params });
}

export const withdrawalText = (key: string): string =>
  JSON.stringify({ jsonrpc: "2.0", method: "$/cancel_request", params: { requestId: JSON.parse(key) } });

/** The agent may never mention a call that its hook blocked, and the editor would show it as waiting for ever. */
export const failureText = (sessionId: string, toolCallId: string): string =>
  relayedUpdateText(sessionId, { sessionUpdate: "tool_call_update", toolCallId, status: "failed" });

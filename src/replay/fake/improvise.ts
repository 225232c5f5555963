// What the fake agent says that is not in the recording.

import {
  ERROR_CODES,
  errorText,
  type Notification,
  type Request,
  relayedUpdateText,
  resultText,
  stopText,
  textContent,
} from "../../acp/messages.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { ToolCall } from "../../model/call.ts";
import type { Script } from "./script.ts";
import { isTurn, responseOf } from "./storyboard.ts";

/** A rejection, in the shape that a real agent gives it. */
const DENIAL = JSON.stringify({
  error: { type: "tool_permission_denied", message: "Permission denied by user", reason: "user_denied", denied: true },
});
const NEVER_RAN =
  "acp-fx fake: this call is allowed now, but it never ran in the recording, so there is no output to show.";

/** Ends a call that was answered otherwise than in the recording. */
export const divergenceText = (sessionId: string, call: ToolCall, isAllowed: boolean): string =>
  relayedUpdateText(sessionId, {
    sessionUpdate: "tool_call_update",
    ...call,
    status: "failed",
    content: [textContent(isAllowed ? NEVER_RAN : DENIAL)],
  });

/** A recorded cancel did not happen now. And two real results stray from the schema, which stops a strict client. */
export function mendedResult(result: unknown, wasRefused = false): JsonObject | undefined {
  if (result === null) return {};
  if (asObject(result).stopReason === "cancelled" && !wasRefused)
    return { ...asObject(result), stopReason: "end_turn" };
  return asObject(result).stopReason === "refused" ? { ...asObject(result), stopReason: "refusal" } : undefined;
}

/** In protocol version 2, an update has the reason for stopping. */
export function mendedUpdateText({ text, params }: Notification, wasRefused?: boolean): string {
  const mended = mendedResult(params.update, wasRefused);
  return mended ? relayedUpdateText(asString(params.sessionId) ?? "", mended) : text;
}

const handshakeOf = ({ scenes }: Script): JsonObject =>
  asObject(responseOf(scenes.find(({ request }) => request.method === "initialize"))?.result ?? { protocolVersion: 1 });

/** What is left to say when a scene is cancelled, or the recording ends within it. */
export function closingLines(
  script: Script,
  request: Request,
  stopReason: "cancelled" | "end_turn",
  hasReplied?: boolean,
): string[] {
  const { id, params } = request;
  if (!isTurn({ request })) return [errorText(id, ERROR_CODES.invalidRequest, "acp-fx fake: the recording ends here.")];
  if (!(Number(handshakeOf(script).protocolVersion) >= 2)) return hasReplied ? [] : [stopText(id, { stopReason })];
  // In protocol version 2 the reply comes first, and an update ends the turn.
  const idle = relayedUpdateText(asString(params.sessionId) ?? "", {
    sessionUpdate: "state_update",
    state: "idle",
    stopReason,
  });
  return hasReplied ? [idle] : [resultText(id, { messageId: `acp-fx-fake-${id.key}` }), idle];
}

/** The result for a harmless request that the script does not have; nothing for any other. */
export function improviseResult(
  { method, params }: Request,
  script: Script,
  configOptions: unknown,
): JsonObject | undefined {
  switch (method) {
    case "initialize":
      return handshakeOf(script);
    case "session/set_config_option": {
      const options = asArray(configOptions).map(asObject);
      return {
        configOptions: options.map((option) =>
          (option.id ?? option.configId) === params.configId ? { ...option, currentValue: params.value } : option,
        ),
      };
    }
    case "session/list":
      return { sessions: [] };
    case "authenticate":
    case "logout":
    case "session/set_mode":
    case "session/set_model":
    case "session/close":
    case "session/delete":
      return {};
    default:
      return undefined;
  }
}

// What the fake agent says that is not in the recording.

import { type Request, textContent, updateText } from "../../acp/messages.ts";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { responseOf, type Script } from "./script.ts";

/** A rejection, in the shape that a real agent gives it. */
const DENIAL = JSON.stringify({
  error: { type: "tool_permission_denied", message: "Permission denied by user", reason: "user_denied", denied: true },
});

function failure(sessionId: string, toolCallId: string, text: string): string {
  return updateText(sessionId, {
    sessionUpdate: "tool_call_update",
    toolCallId,
    status: "failed",
    content: [textContent(text)],
  });
}

export const rejectedNow = (sessionId: string, toolCallId: string): string => failure(sessionId, toolCallId, DENIAL);

export const neverRan = (sessionId: string, toolCallId: string): string =>
  failure(
    sessionId,
    toolCallId,
    "acp-fx fake: this call is allowed now, but it never ran in the recording, so there is no output to show.",
  );

/** A recorded cancel did not happen now. And two real results stray from the schema, which stops a strict client. */
export function mendedResult(result: unknown, wasRefused = false): JsonObject | undefined {
  if (result === null) return {};
  if (asObject(result).stopReason === "cancelled" && !wasRefused)
    return { ...asObject(result), stopReason: "end_turn" };
  return asObject(result).stopReason === "refused" ? { ...asObject(result), stopReason: "refusal" } : undefined;
}

/** The result for a harmless request that the script does not have; nothing for any other. */
export function improviseResult(
  { method, params }: Request,
  { scenes }: Script,
  configOptions: unknown,
): JsonObject | undefined {
  switch (method) {
    case "initialize":
      return asObject(
        responseOf(scenes.find((scene) => scene.request.method === method))?.result ?? { protocolVersion: 1 },
      );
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

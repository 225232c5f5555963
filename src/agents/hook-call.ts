import { InputError } from "../base/errors.ts";
import { isObject, isTooDeep, type JsonObject, MAX_JSON_DEPTH, tryParseJson } from "../base/json.ts";
import type { Call } from "../model/call.ts";
import { flavourOf } from "../model/place.ts";
import type { Hook, HookCall } from "./agent.ts";

/** Relative paths start where the agent's shell stands, which need not be the workspace. */
function startingAt(cwd: string, call: Call): Call {
  const place = (path: string): string =>
    /^\s*(\/|~(\/|$))/.test(path) || flavourOf(path) === "windows" ? path : `${cwd}/${path.trim()}`;
  const runs = call.operations.some(({ type }) => type === "command");
  return {
    ...call,
    cwd: call.cwd ? place(call.cwd) : runs ? cwd : undefined,
    isCwdUnsure: undefined,
    operations: call.operations.map((operation) =>
      operation.type === "path" ? { ...operation, path: place(operation.path) } : operation,
    ),
  };
}

export const asSpeltBy = (hook: Hook | undefined, call: Call): Call =>
  hook?.respellsNames && call.tool?.startsWith("mcp_") ? { ...call, isRespelt: true } : call;

/** For a payload that is known not to be too deep. */
export function readPayload(hook: Hook, payload: JsonObject): HookCall | undefined {
  const waiting = hook.read(payload);
  if (waiting?.cwd) waiting.call = startingAt(waiting.cwd, waiting.call);
  if (waiting) waiting.call = asSpeltBy(hook, waiting.call);
  return waiting;
}

/** `waiting` is absent at an event where no call waits. Throws an InputError at what it does not understand. */
export function readHookInput(hook: Hook, text: string): { payload: JsonObject; waiting?: HookCall } {
  try {
    const payload = tryParseJson(text);
    if (!isObject(payload)) throw new InputError(text.trim() ? "it is not a JSON object" : "it is empty");
    if (isTooDeep(payload)) throw new InputError(`it is nested more than ${MAX_JSON_DEPTH} deep`);
    return { payload, waiting: readPayload(hook, payload) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      `the hook's input is not understood: ${error.message}. Check that the hook names the right agent, and update acp-fx.`,
    );
  }
}

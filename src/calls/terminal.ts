// The arguments of the `terminal` tool, as policies, scenarios and requests spell them.
import { asArray, asObject, asString, type JsonObject, stringsIn } from "../base/json.ts";
import type { Call, Operation, ToolCall } from "../model/call.ts";
import { buildCall, operationsFor } from "./generic.ts";

function probeOperations(input: JsonObject): Operation[] {
  return [...asArray(input.initial_monitors), asObject(input.monitor).definition]
    .map((monitor) => asObject(asObject(monitor).condition))
    .filter((condition) => condition.kind === "custom_probe")
    .flatMap(({ command }) => operationsFor("bash", { rawInput: { command } }));
}

function actionOperations(action: string, input: JsonObject, toolCall: ToolCall): Operation[] {
  if (action === "start" && !input.command) {
    return [{ type: "unknown", category: "bash", why: "a bare shell runs whatever is typed into it" }];
  }
  if (action === "exec" || action === "start") return operationsFor("bash", toolCall);
  const carried = input.command ? operationsFor("bash", toolCall) : [];
  if (action !== "write") return [{ type: "named", category: "bash", subject: `terminal ${action}` }, ...carried];
  const { kind: _kind, ...typed } = asObject(input.write);
  const script = asString(typed.text) ?? stringsIn(typed).join(" ");
  return [
    { type: "command", script, doubt: "it is typed into a running program, which could be anything" },
    ...carried,
  ];
}

export function readTerminalCall(toolCall: ToolCall, widensSandbox: boolean): Call {
  const input = asObject(toolCall.rawInput);
  const operations = [
    ...actionOperations(asString(input.action) ?? "exec", input, toolCall),
    ...probeOperations(input),
  ];
  if (widensSandbox) operations.unshift({ type: "named", category: "sandbox", subject: asString(input.command) ?? "" });
  return buildCall(toolCall, operations);
}

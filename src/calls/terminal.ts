// The arguments of fx's `terminal` tool and of `shell`, which replaced it, as policies, scenarios and requests spell them.
import { asArray, asObject, asString, isObject, type JsonObject, stringsIn } from "../base/json.ts";
import type { Call, Operation, ToolCall } from "../model/call.ts";
import { quoteWord, SYSTEM_SHELL } from "./commands.ts";
import { buildCall, operationsFor } from "./generic.ts";

/** Models send the text "null" for an argument that they do not use, and the tool takes it so. */
const isAbsent = (value: unknown): boolean => asString(value)?.trim().toLowerCase() === "null";

/** The tool runs any file that is named like a shell. */
function shellOperations({ shell }: JsonObject): Operation[] {
  if (shell === undefined || shell === null) return [];
  if (!isObject(shell)) return [{ type: "unknown", category: "bash", why: "its shell is not understood" }];
  const path = asString(shell.path);
  if (path === undefined || shell.kind === "user_login" || SYSTEM_SHELL.test(path)) return [];
  return [{ type: "command", script: quoteWord(path), doubt: "it is given as the shell, and could be any program" }];
}

function probeOperations(input: JsonObject): Operation[] {
  return [...asArray(input.initial_monitors), asObject(input.monitor).definition]
    .map((monitor) => asObject(asObject(monitor).condition))
    .filter((condition) => condition.kind === "custom_probe")
    .flatMap(({ command, cwd }) => {
      const isElsewhere = typeof cwd === "string" && cwd !== (input.cwd ?? ".") && typeof command === "string";
      return operationsFor("bash", {
        rawInput: { command: isElsewhere ? `cd ${quoteWord(cwd)} && { ${command}\n}` : command },
      });
    });
}

/** A terminal takes a carriage return for the end of a line. */
const typing = (text: string): Operation => ({
  type: "command",
  script: text.replace(/\r\n?/g, "\n"),
  doubt: "it is typed into a running program, which could be anything",
});

function actionOperations(action: string, input: JsonObject, toolCall: ToolCall): Operation[] {
  if (action === "start" && !input.command) {
    return [{ type: "unknown", category: "bash", why: "a bare shell runs whatever is typed into it" }];
  }
  if (action === "exec" || action === "start" || action === "run") return operationsFor("bash", toolCall);
  const carried = input.command ? operationsFor("bash", toolCall) : [];
  if (action === "interact" || action === "stop") {
    const chars = asString(input.chars) ?? JSON.stringify(input.chars ?? undefined);
    // fx's own rules know these by the tool's name.
    return [...(chars ? [typing(chars)] : []), ...carried, { type: "named", category: "shell", subject: action }];
  }
  if (action !== "write") return [{ type: "named", category: "bash", subject: `terminal ${action}` }, ...carried];
  const { kind: _kind, ...typed } = asObject(input.write);
  return [typing(asString(typed.text) ?? stringsIn(typed).join(" ")), ...carried];
}

export function readTerminalCall(given: ToolCall, widensSandbox: boolean): Call {
  const input = Object.fromEntries(Object.entries(asObject(given.rawInput)).filter(([, value]) => !isAbsent(value)));
  const toolCall = { ...given, rawInput: input };
  const operations = [
    ...actionOperations(asString(input.action) ?? "exec", input, toolCall),
    ...shellOperations(input),
    ...probeOperations(input),
  ];
  if (widensSandbox) operations.unshift({ type: "named", category: "sandbox", subject: asString(input.command) ?? "" });
  return buildCall(toolCall, operations);
}

import { asArray, asObject, asString, type JsonObject, stringsIn } from "../../base/json.ts";
import type { Call, Operation, ToolCall } from "../call.ts";
import { categoryNamed, kindOf } from "../categories.ts";
import { type Dialect, READ_CATEGORIES } from "../dialect.ts";
import { buildCall, operationsFor, readGenericCall } from "../generic.ts";

const SANDBOX_TITLE = /^(?:retry with )?broader file access:/;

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

/** fx's calls are recognised by shape too, because a log may lack the handshake that names the agent. */
export function readFxShape(toolCall: ToolCall): Call | undefined {
  const { title = "", kind = "other" } = toolCall;
  const input = asObject(toolCall.rawInput);
  const [tool = ""] = title.split(" ", 1);
  const action = asString(input.action);
  const widens = SANDBOX_TITLE.test(title);

  if (widens || (kind === "execute" && action !== undefined)) {
    const operations = [...actionOperations(action ?? "exec", input, toolCall), ...probeOperations(input)];
    if (widens) operations.unshift({ type: "named", category: "sandbox", subject: asString(input.command) ?? "" });
    return buildCall(toolCall, operations);
  }
  if (input.command !== undefined) return undefined;
  const saysMove = /^(move|moving|mv|renam)/i.test(toolCall.name ?? tool);
  const copies = kind === "move" && !saysMove && "source" in input && "destination" in input;
  const category = copies ? "copy_file" : categoryNamed(tool);
  const isFxTool =
    category !== undefined &&
    (copies || tool.includes("_")) &&
    kindOf(category) === (toolCall.kind ?? kindOf(category));
  return isFxTool ? buildCall(toolCall, operationsFor(category, toolCall)) : undefined;
}

function readCall(toolCall: ToolCall): Call {
  // fx titles any other tool with its name.
  const name = toolCall.name ?? (toolCall.kind === "other" ? toolCall.title?.split(" ", 1)[0] : undefined);
  return readFxShape(toolCall) ?? readGenericCall({ ...toolCall, name });
}

export const FX_READS = {
  categories: READ_CATEGORIES,
  mend: 'put {"permission": {"*": "ask"}} in ~/.fx/settings.json',
};

export const fx: Dialect = {
  id: "fx",
  name: "fx",
  recognises: /^fx$/,
  readCall,
  ignoresSessionCwd: true,
  appendsOutput: true,
  askingModes: ["ask"],
  blindSpots: [FX_READS, { categories: ["web_fetch"], mend: "no setting is known to make it ask" }],
};

import { asObject, asString } from "../../base/json.ts";
import { buildCall, operationsFor, readGenericCall } from "../../calls/generic.ts";
import { readTerminalCall } from "../../calls/terminal.ts";
import type { Call, ToolCall } from "../../model/call.ts";
import { categoryNamed, kindOf } from "../../model/categories.ts";
import type { Dialect } from "../dialect.ts";
import { NO_REQUESTS, prepareLaunch } from "./launch.ts";
import { BLIND_SPOTS, checkSettings } from "./settings.ts";

const SANDBOX_TITLE = /^(?:retry with )?broader file access:/;

/** fx's calls are recognised by shape too, because a log may lack the handshake that names the agent. */
export function readFxShape(toolCall: ToolCall): Call | undefined {
  const { title = "", kind = "other" } = toolCall;
  const input = asObject(toolCall.rawInput);
  const [tool = ""] = title.split(" ", 1);
  const action = asString(input.action);
  const widens = SANDBOX_TITLE.test(title);

  if (widens || (kind === "execute" && action !== undefined)) return readTerminalCall(toolCall, widens);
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

export const fx: Dialect = {
  id: "fx",
  name: "fx",
  recognises: /^fx$/,
  readCall,
  ignoresSessionCwd: true,
  appendsOutput: true,
  askingModes: ["ask"],
  blindSpots: BLIND_SPOTS,
  checkSettings,
  noRequests: NO_REQUESTS,
  prepareLaunch,
  // It names the command only when that has finished.
  commandThatRan: (update) => asString(asObject(update.command_result).command),
  withoutLabels(update) {
    const { kind: _kind, command: _command, cwd: _cwd, ...result } = asObject(update.command_result);
    return { ...update, command_result: result };
  },
};

// Claude starts each command where the last successful one ended, and its requests do not say where that is.
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { argumentsOf } from "../../calls/tools.ts";
import type { ToolCall } from "../../model/call.ts";
import type { LastingShell } from "../dialect.ts";
import { toolNameOf } from "./tools.ts";

const RESET = /Shell cwd was reset to /;

const ownMeta = ({ _meta }: ToolCall): JsonObject => asObject(_meta?.claudeCode);

/** The part of a command's result that says where the shell is. It holds none of the output. */
export function shellFacts(toolResponse: unknown): JsonObject {
  const { stderr, returnCodeInterpretation, backgroundTaskId, interrupted } = asObject(toolResponse);
  return { stderr: RESET.exec(asString(stderr) ?? "")?.[0], returnCodeInterpretation, backgroundTaskId, interrupted };
}

export const lastingShell: LastingShell = {
  canMove: (toolCall) =>
    /^(Bash|PowerShell)$/.test(toolNameOf(toolCall) ?? "") &&
    ownMeta(toolCall).parentToolUseId === undefined &&
    argumentsOf(toolCall).run_in_background !== true,

  endingOf(update, toolCall) {
    if (update.status === "failed") return "stayed";
    const { toolResponse } = ownMeta(update);
    if (toolResponse === undefined && update.status !== "completed") return undefined;
    const { stderr, returnCodeInterpretation, backgroundTaskId, interrupted } = shellFacts(toolResponse);
    if (stderr) return "reset";
    // `grep` with no match counts as completed, but its exit code is not zero.
    if (returnCodeInterpretation || backgroundTaskId || interrupted) return "stayed";
    // It notes the directory after the command, which these never get to.
    return /\b(exit|exec)\s*($|[\s;])/.test(asString(argumentsOf(toolCall).command) ?? "") ? "unsure" : "moved";
  },

  // For a file that the command would touch, the request has the path as Claude resolved it.
  impliedDirectories(toolCall) {
    const words = (asString(argumentsOf(toolCall).command) ?? "").split(/[\s<>;&|()"']+/);
    if (words.some((word) => /^(cd|pushd|-C)$/.test(word))) return [];
    const paths = asArray(toolCall.locations).flatMap((location) => asString(asObject(location).path) ?? []);
    return paths
      .filter((path) => !words.includes(path))
      .flatMap((path) =>
        words
          .map((word) => `/${word.replace(/^\.\//, "")}`)
          .filter((ending) => ending !== "/" && path.endsWith(ending))
          .map((ending) => path.slice(0, -ending.length) || "/"),
      );
  },
};

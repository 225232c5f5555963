// VS Code's agent runs Claude's and Copilot's hooks, in Claude's format and with tools of its own. This follows its source.

import { asArray, asObject, asString, lookUp } from "../base/json.ts";
import { changeOperations } from "../calls/files.ts";
import { buildCall } from "../calls/generic.ts";
import { readGlob, readGrep } from "../calls/searches.ts";
import {
  argumentsOf,
  bookkeeping,
  type Reader,
  readAs,
  readOtherTool,
  readPatch,
  readQuestion,
} from "../calls/tools.ts";
import type { Hook } from "./agent.ts";
import { decisionText, isFromAnotherHost, readToolEvent, waitingAt } from "./hook-payload.ts";

/** Gives `read` the arguments under their usual names. */
const renaming =
  (read: Reader, rename: (input: Record<string, unknown>) => object): Reader =>
  (toolCall) =>
    read({ ...toolCall, rawInput: { ...argumentsOf(toolCall), ...rename(argumentsOf(toolCall)) } });

const readReplacements: Reader = (toolCall) => {
  const { replacements } = argumentsOf(toolCall);
  const files = asArray(replacements).length > 0 ? asArray(replacements) : [toolCall.rawInput];
  return buildCall(
    { ...toolCall, kind: "edit" },
    files.flatMap((file) => changeOperations("modify", asObject(file).filePath)),
  );
};

const TOOLS: Record<string, Reader> = {
  run_in_terminal: readAs("bash"),
  create_and_run_task: renaming(readAs("bash"), ({ task, workspaceFolder: cwd }) => ({ ...asObject(task), cwd })),
  read_file: readAs("read"),
  create_file: readAs("edit"),
  replace_string_in_file: readReplacements,
  multi_replace_string_in_file: readReplacements,
  insert_edit_into_file: readReplacements,
  edit_notebook_file: readReplacements,
  apply_patch: (toolCall) => readPatch(argumentsOf(toolCall).input),
  create_directory: renaming(readAs("create_folder"), ({ dirPath: path }) => ({ path })),
  list_dir: readAs("list"),
  grep_search: renaming(
    readGrep(({ glob }) => [glob], "includeIgnoredFiles"),
    // It may be a whole path.
    ({ includePattern: given }) => (/^([/~]|[A-Za-z]:)/.test(String(given)) ? { path: given } : { glob: given }),
  ),
  file_search: renaming(readGlob, ({ query: pattern }) => ({ pattern })),
  fetch_webpage: readAs("web_fetch"),
  vscode_askQuestions: readQuestion,
  ...bookkeeping("runSubagent manage_todo_list get_terminal_output"),
};

export const vscodeHook: Hook = {
  claims: (payload) => isFromAnotherHost(payload) && "tool_use_id" in payload,
  canAsk: () => true,
  blocksByExitCode: true,
  findWorkspace: ({ cwd }) => asString(cwd),
  read(payload) {
    // It gives the hook's own directory, where it knows one.
    const event = readToolEvent({ cwd: process.cwd(), ...payload }, ["PreToolUse"]);
    if (!event) return undefined;
    const toolCall = { name: event.tool, title: event.tool, rawInput: event.input };
    return waitingAt(event, toolCall, (lookUp(TOOLS, event.tool) ?? readOtherTool)(toolCall));
  },
  // An allow could skip a prompt that the user's own settings ask for.
  write: (reply, payload) =>
    reply.stance === "pass" || reply.stance === "allow"
      ? ""
      : decisionText(payload, reply.stance === "block" ? "deny" : "ask", reply.reason),
};

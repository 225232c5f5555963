// fx shows the editor the start of what it tells its model, wrapping included.
import { asNumber, asObject, asString, type JsonObject, tryParseJson } from "../../base/json.ts";
import type { CallResult } from "../../model/event.ts";

const SHOWN_BYTES = 200;
const LONGEST_JSON = 1024 * 1024;
const FILE_START = /^<path>[^\n]*<\/path>\n<content>\n/;
const FILE_END = /<\/content>\s*$/;
const COMMAND_START = /^exit_code=(-?\d+)\n/;
const STREAM_TAG = /^(<\/?std(out|err)>|\(no output\))$\n?/gm;
const ERROR_START = '{"error":{"type":"tool_';
const MCP_START = '{"server":"';
/** It is cut before any output, which has been streamed already. */
const SHELL_STATE = /^\{"session_id":(null|"[^"]*"),"state":"\w+","backend":/;
/** Such JSON is usually cut before its end, so it cannot be parsed. */
const TEXT_VALUE = /"(?:message|stdout|stderr|text)":"((?:[^"\\]|\\u\w{4}|\\[^u])*)/g;

function textsInJson(json: string): string {
  if (json.length > LONGEST_JSON) return json;
  const texts = Array.from(json.matchAll(TEXT_VALUE), ([, escaped]) => asString(tryParseJson(`"${escaped}"`)));
  return texts.filter(Boolean).join("\n") || json;
}

function outputIn(shown: string, isCommand: boolean): CallResult | undefined {
  if (SHELL_STATE.test(shown) && Buffer.byteLength(shown) <= SHOWN_BYTES) return { output: "" };
  if (shown.startsWith(ERROR_START))
    return { output: textsInJson(shown), isShortened: isCommand && !shown.endsWith("}") };
  if (shown.startsWith(MCP_START))
    return { output: textsInJson(shown), isShortened: tryParseJson(shown) === undefined };
  if (FILE_START.test(shown))
    return { output: shown.replace(FILE_START, "").replace(FILE_END, ""), isShortened: !FILE_END.test(shown) };
  const [, code] = COMMAND_START.exec(shown) ?? [];
  if (!isCommand && !(code && shown.search(STREAM_TAG) >= 0)) return undefined;
  const output = shown.replace(COMMAND_START, "").replace(STREAM_TAG, "");
  return {
    output,
    exitCode: code ? Number(code) : undefined,
    isShortened: isCommand && Buffer.byteLength(shown) >= SHOWN_BYTES,
  };
}

export function readResult({ command_result }: JsonObject, shown: string): CallResult | undefined {
  const result = outputIn(shown, command_result !== undefined);
  const { exit_code, command } = asObject(command_result);
  return result && { ...result, exitCode: asNumber(exit_code) ?? result.exitCode, command: asString(command) };
}

import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CallResult } from "../../model/event.ts";

/** What it tells its model before a tool's output. */
const PREAMBLE =
  /^(?:Chunk ID: \w+\n|Exit code: (-?\d+)\n)?Wall time: .*\n(?:Process exited with code (-?\d+)\n)?(?:Original token count: \d+\n)?Output:\n?/;

/** The new adapter's result of an MCP call. */
function mcpText({ result, error }: JsonObject): string {
  const texts = [...asArray(asObject(result).content).map((block) => asObject(block).text), asObject(error).message];
  return texts.filter((text) => typeof text === "string").join("\n");
}

export function readResult({ rawOutput, _meta }: JsonObject, shown: string): CallResult | undefined {
  const [preamble, before, after = before] = PREAMBLE.exec(shown) ?? [];
  if (preamble) return { output: shown.slice(preamble.length), exitCode: after ? Number(after) : undefined };
  const raw = asObject(rawOutput);
  // Its own reviewing model is reported as a call, which names the call that it is about.
  if (asObject(raw.review).status === "denied") return { output: shown, deniedCall: asString(raw.targetItemId) };
  const { terminal_output_delta, terminal_exit } = asObject(_meta);
  const exitCode = asNumber(raw.exit_code ?? asObject(terminal_exit).exit_code);
  const piece = asString(asObject(terminal_output_delta).data);
  if (piece !== undefined) return { output: piece, isPiece: true, exitCode };
  if (typeof raw.aggregated_output === "string") return { output: raw.aggregated_output || shown, exitCode };
  // A server's request is "completed" by any answer.
  if (["accept", "decline", "cancel"].includes(asString(raw.action) ?? "")) return { output: shown, ranNothing: true };
  const text = shown === "" && "result" in raw && "error" in raw ? mcpText(raw) : "";
  return text === "" ? undefined : { output: text };
}

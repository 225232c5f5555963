import { homedir } from "node:os";
import { MAX_FRAME_BYTES } from "../../acp/frames.ts";
import { parseFrame } from "../../acp/messages.ts";
import type { ByteString } from "../../base/bytes.ts";
import { describeError, InputError } from "../../base/errors.ts";
import { asObject, tryParseJson } from "../../base/json.ts";
import { createLineSplitter, LineTooLongError } from "../../base/lines.ts";
import { FAKE_SOCKET_VARIABLE } from "../../live/fake-link.ts";
import { askProxy } from "../../live/hook-client.ts";
import { openRecording } from "../../recording/reader.ts";
import { createFakeAgent } from "../../replay/fake/agent.ts";
import { readScript } from "../../replay/fake/script.ts";
import { finish } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";

const report = (message: string): void => say(`fake: ${message}`);

const hookAt = (socket: string) => (payload: string, stopped: AbortSignal) =>
  askProxy(socket, asObject(tryParseJson(payload)), stopped).then(
    ({ stance }) => stance === "pass",
    (error: unknown) => void (stopped.aborted || report(describeError(error))),
  );

export async function fake(file: string, flags: { speed?: number; editorRequests?: boolean }): Promise<number> {
  const recording = openRecording(file);
  const script = readScript(recording);
  const status = finish(recording.problems);
  // Each session that waits for a slow client listens for the same event.
  process.stdout.setMaxListeners(0);
  const socket = process.env[FAKE_SOCKET_VARIABLE];
  const agent = createFakeAgent(script, {
    ...flags,
    send: (text) => print(`${text}\n`),
    reportHookCall: socket ? hookAt(socket) : undefined,
    home: homedir(),
    report,
  });
  const onLine = (raw: ByteString): void => parseFrame(raw).forEach(agent.receive);
  const splitter = createLineSplitter(MAX_FRAME_BYTES);
  let greeting: Promise<unknown> | undefined;
  try {
    for await (const chunk of process.stdin) {
      // The proxy is sure to be listening only once it relays.
      if (socket) greeting ??= askProxy(socket, { ...script.oversight });
      await greeting;
      splitter.push(chunk as Buffer, onLine);
    }
  } catch (error) {
    throw error instanceof LineTooLongError
      ? new InputError("the client sent a line over the limit of 64 MiB. Check that it speaks ACP.")
      : error;
  }
  onLine(splitter.end() ?? ("" as ByteString));
  const keptToScript = await agent.end();
  return status || (keptToScript ? EXIT.ok : EXIT.failed);
}

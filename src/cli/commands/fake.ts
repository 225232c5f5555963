import { MAX_FRAME_BYTES } from "../../acp/frames.ts";
import { parseFrame } from "../../acp/messages.ts";
import type { ByteString } from "../../base/bytes.ts";
import { InputError } from "../../base/errors.ts";
import { createLineSplitter, LineTooLongError } from "../../base/lines.ts";
import { openRecording } from "../../recording/reader.ts";
import { createFakeAgent } from "../../replay/fake/agent.ts";
import { readScript } from "../../replay/fake/script.ts";
import { finish } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";

export async function fake(file: string, flags: { speed?: number; editorRequests?: boolean }): Promise<number> {
  const recording = openRecording(file);
  const script = readScript(recording);
  const status = finish(recording.problems);
  // Each session that waits for a slow client listens for the same event.
  process.stdout.setMaxListeners(0);
  const agent = createFakeAgent(script, {
    ...flags,
    send: (text) => print(`${text}\n`),
    report: (message) => say(`fake: ${message}`),
  });
  const onLine = (raw: ByteString): void => parseFrame(raw).forEach(agent.receive);
  const splitter = createLineSplitter(MAX_FRAME_BYTES);
  try {
    for await (const chunk of process.stdin) splitter.push(chunk as Buffer, onLine);
  } catch (error) {
    throw error instanceof LineTooLongError
      ? new InputError("the client sent a line over the limit of 64 MiB. Check that it speaks ACP.")
      : error;
  }
  onLine(splitter.end() ?? ("" as ByteString));
  const keptToScript = await agent.end();
  return status || (keptToScript ? EXIT.ok : EXIT.failed);
}

// One event a row, with those of subagents among them.
import { join } from "node:path";
import { setBounded } from "../../base/bounded.ts";
import { asObject, asString, type JsonObject, lookUp } from "../../base/json.ts";
import type { Ending } from "../../model/past-call.ts";
import {
  createPairing,
  ENDINGS,
  filesBeneath,
  readAsHooked,
  type StartedCall,
  said,
  type TranscriptEntry,
  type TranscriptReader,
  timeOf,
  unknownRow,
} from "../transcript.ts";
import { hook } from "./hook.ts";
import { copilot } from "./index.ts";
import { settingsFolder } from "./launch.ts";

interface Started {
  id: string;
  stamp: string;
  time?: number;
  data: JsonObject;
}

/** These repeat a call that has a row of its own. */
const REPEATS = /^(permission|hook|subagent|session|skill|system)\.|^tool\.execution_(progress|partial_result)$/;
const REMEMBERED = 1000;

const ANSWERS: Record<string, Ending> = {
  approved: ENDINGS.allowedOnce,
  "approved-for-session": ENDINGS.allowedAlways,
  "approved-read-only-for-session": ENDINGS.allowedAlways,
  "approved-for-location": ENDINGS.allowedAlways,
  "denied-interactively-by-user": ENDINGS.rejected,
  cancelled: ENDINGS.dropped,
};

/** `answer` is what the person last answered about this call. */
function endingOf({ code, message }: JsonObject, answer: Ending | undefined): Ending {
  if (code === "rejected") return ENDINGS.rejected;
  if (code === "denied") return answer === ENDINGS.rejected ? answer : ENDINGS.blocked;
  return /^Tool '.*' does not exist/.test(asString(message) ?? "") ? ENDINGS.dropped : (answer ?? ENDINGS.ranUnasked);
}

function* read(rows: Iterable<JsonObject>): Generator<TranscriptEntry> {
  const calls = createPairing(({ data, ...started }: Started): StartedCall => {
    const toolName = asString(data.toolName) ?? "";
    return { ...started, ...readAsHooked(hook, toolName, { cwd: ".", toolName, toolArgs: data.arguments ?? {} }) };
  });
  const answers = new Map<string, Ending | undefined>();

  for (const row of rows) {
    const data = asObject(row.data);
    const id = asString(data.toolCallId) ?? "";
    const time = timeOf(row.timestamp);
    switch (row.type) {
      case "session.start":
        yield { type: "session", id: String(data.sessionId), workspace: asString(asObject(data.context).cwd), time };
        break;
      case "user.message":
      case "assistant.message": {
        const isPerson = row.type === "user.message" && row.agentId === undefined;
        yield* said(isPerson ? "user" : "agent", asString(data.content) ?? "", time);
        break;
      }
      case "tool.execution_start":
        yield* calls.call({ id, stamp: asString(row.id) ?? "", time, data });
        break;
      case "permission.completed":
        if ((data.decisionSource ?? "human_response") === "human_response")
          setBounded(answers, id, lookUp(ANSWERS, asString(asObject(data.result).kind)), REMEMBERED);
        break;
      case "tool.execution_complete": {
        const error = asObject(data.error);
        const ending = endingOf(error, answers.get(id));
        const output = asString(asObject(data.result).content ?? error.message) ?? "";
        const isFailure = data.success === false;
        answers.delete(id);
        yield* calls.result(id, (started) => ({ type: "call", started, ending, output, isFailure, time }));
        break;
      }
      default:
        if (!REPEATS.test(asString(row.type) ?? "")) yield* unknownRow(row);
    }
  }
  yield* calls.rest();
}

export const transcripts: TranscriptReader = {
  dialect: copilot,
  recognises: /(^\s*|\n)\{"type": ?"(session\.start|tool\.execution_start)", ?"data"/,
  find: (machine) => filesBeneath(join(settingsFolder(machine), "session-state"), /\/events\.jsonl$/),
  read,
};

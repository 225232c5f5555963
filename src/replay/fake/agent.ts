// Plays a script to a live client: finds the scene for each request, or improvises, or says that it has left the
// script. It is handed lines and gives lines, and knows nothing of stdio.

import { ERROR_CODES, errorText, type Message, type Request, resultText } from "../../acp/messages.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import { createClient } from "./client.ts";
import { improviseResult } from "./improvise.ts";
import { createTerminals, withLiveFolder } from "./rewrite.ts";
import { type FakeOptions, type LiveSession, playScene } from "./scene.ts";
import { describeRequest, promptText, type Scene, type Script } from "./script.ts";

export interface FakeAgent {
  receive(message: Message): void;
  /** The client has gone. Resolves, once all is said, with whether it kept to the script. */
  end(): Promise<boolean>;
}

type QueuedSession = LiveSession & { queue: Promise<void> };

const OPENS_SESSION = new Set(["session/new", "session/load", "session/resume"]);

export function createFakeAgent(script: Script, options: FakeOptions): FakeAgent {
  const unplayed = [...script.scenes];
  const sessions = new Map<string, QueuedSession>();
  const client = createClient(options.send);
  const stage = { ...options, client, terminals: createTerminals() };
  let keptToScript = true;

  function sessionFor(id = ""): QueuedSession {
    const session = sessions.get(id) ?? { queue: Promise.resolve(), turns: new Set() };
    sessions.set(id, session);
    return session;
  }

  function openSession(id: string | undefined, recordedCwd: string, liveCwd: unknown): void {
    const session = sessionFor(id);
    session.localise = withLiveFolder(recordedCwd, liveCwd) ?? session.localise;
  }

  function leaveScript(live: Request): string {
    const isKnown = live.method === "session/prompt" || OPENS_SESSION.has(live.method);
    const next = unplayed.find(
      ({ request }) => request.method === "session/prompt" || OPENS_SESSION.has(request.method),
    );
    const problem = `expected ${next ? describeRequest(next.request) : "nothing more, as the recording is over"}, but got ${describeRequest(live)}`;
    options.report(problem);
    keptToScript &&= !isKnown;
    return errorText(
      live.id,
      isKnown ? ERROR_CODES.invalidRequest : ERROR_CODES.noSuchMethod,
      `acp-fx fake: ${problem}.`,
    );
  }

  function findScene({ method, params }: Request): Scene | undefined {
    const sessionId = asString(params.sessionId);
    if (sessionId !== undefined && !OPENS_SESSION.has(method) && !sessions.has(sessionId)) return undefined;
    const sameSetting = (recorded: JsonObject): boolean =>
      ["modeId", "configId", "value"].every((key) => recorded[key] === params[key]);
    return unplayed.find(
      ({ request }) =>
        request.method === method && request.params.sessionId === sessionId && sameSetting(request.params),
    );
  }

  /** A log may begin after its session did. */
  function openUnrecordedSession(live: Request): JsonObject | undefined {
    const isRecorded = (id?: string): boolean =>
      script.scenes.some(({ request, sessionId }) => request.method === "session/new" && sessionId === id);
    const wanted = (id?: string): boolean =>
      id !== undefined &&
      (live.method === "session/new" ? !sessions.has(id) && !isRecorded(id) : id === live.params.sessionId);
    const sessionId = OPENS_SESSION.has(live.method)
      ? unplayed.find((scene) => wanted(scene.sessionId))?.sessionId
      : undefined;
    if (sessionId === undefined) return undefined;
    openSession(sessionId, script.workspace, live.params.cwd);
    return live.method === "session/new" ? { sessionId } : {};
  }

  function improvise(live: Request): void {
    const session = sessions.get(asString(live.params.sessionId) ?? "");
    const result = openUnrecordedSession(live) ?? improviseResult(live, script, session?.configOptions);
    if (session && result?.configOptions) session.configOptions = result.configOptions;
    void options.send(result ? resultText(live.id, result) : leaveScript(live));
  }

  function queueScene(scene: Scene, live: Request): void {
    unplayed.splice(unplayed.indexOf(scene), 1);
    if (OPENS_SESSION.has(live.method))
      openSession(scene.sessionId, asString(scene.request.params.cwd) ?? script.workspace, live.params.cwd);
    const recordedPrompt = promptText(scene.request.params);
    if (recordedPrompt !== "" && recordedPrompt !== promptText(live.params)) {
      options.report(
        `expected ${describeRequest(scene.request)}, but got ${describeRequest(live)}; playing the recorded turn anyway`,
      );
    }
    const session = sessionFor(scene.sessionId);
    const cancel = new AbortController();
    const isTurn = live.method === "session/prompt";
    if (isTurn) session.turns.add(cancel);
    const start = (): Promise<void> => playScene(stage, session, scene, live, cancel);
    // A setting may be changed in mid-turn, while the turn waits for the person.
    session.queue =
      isTurn || session.turns.size === 0
        ? session.queue.then(start)
        : Promise.all([session.queue, start()]).then(() => {});
  }

  return {
    receive(message) {
      if (message.type === "request") {
        const scene = findScene(message);
        if (scene) queueScene(scene, message);
        else improvise(message);
      } else if (message.type === "response") client.onResponse(message);
      else if (message.type === "notification" && message.method === "session/cancel") {
        for (const turn of sessions.get(asString(message.params.sessionId) ?? "")?.turns ?? []) turn.abort();
      } else if (message.type === "other" && message.text !== "") {
        void options.send(errorText({ text: "null" }, ERROR_CODES.parse, "acp-fx fake: expected a JSON-RPC message."));
      }
    },
    async end() {
      client.onGone();
      await Promise.all([...sessions.values()].map(({ queue }) => queue));
      return keptToScript;
    },
  };
}

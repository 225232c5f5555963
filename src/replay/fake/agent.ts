// Plays a script to a live client: plays the scene for each request, or improvises, or says that it has left the
// script. It is handed lines and gives lines, and knows nothing of stdio.

import { ERROR_CODES, errorText, type Message, type Request, resultText } from "../../acp/messages.ts";
import { OPENS_SESSION } from "../../acp/methods.ts";
import { createClient } from "./client.ts";
import { improviseResult } from "./improvise.ts";
import { createTerminals, withLiveFolders, withLiveSession } from "./rewrite.ts";
import { type FakeOptions, playScene } from "./scene.ts";
import type { Script } from "./script.ts";
import { type Cue, createSessions } from "./sessions.ts";
import { describeRequest, isTurn, promptText } from "./storyboard.ts";

export interface FakeAgent {
  receive(message: Message): void;
  /** The client has gone. Resolves, once all is said, with whether it kept to the script. */
  end(): Promise<boolean>;
}

export function createFakeAgent(script: Script, options: FakeOptions): FakeAgent {
  const sessions = createSessions(script.scenes);
  const client = createClient(options);
  const stage = { ...options, script, client, terminals: createTerminals() };
  let keptToScript = true;

  function leaveScript(live: Request): string {
    const isKnown = isTurn({ request: live }) || OPENS_SESSION.has(live.method);
    const expected = !isKnown
      ? "a method that the recording has"
      : sessions.live.get(live.params.sessionId)?.isOpen
        ? "nothing more, as the recording is over"
        : "session/new, or the loading of a recorded session";
    const problem = `expected ${expected}, but got ${describeRequest(live)}`;
    options.report(problem);
    keptToScript &&= !isKnown;
    return errorText(
      live.id,
      isKnown ? ERROR_CODES.invalidRequest : ERROR_CODES.noSuchMethod,
      `acp-fx fake: ${problem}.`,
    );
  }

  function improvise(live: Request): void {
    const session = sessions.live.get(live.params.sessionId);
    const result = improviseResult(live, script, session?.configOptions);
    if (session && result?.configOptions) session.configOptions = result.configOptions;
    void options.send(result ? resultText(live.id, result) : leaveScript(live));
  }

  function queueScene({ session, scene }: Cue, live: Request): void {
    const recordedPrompt = promptText(scene.request.params);
    if (recordedPrompt !== "" && recordedPrompt !== promptText(live.params)) {
      options.report(
        `expected ${describeRequest(scene.request)}, but got ${describeRequest(live)}; playing the recorded turn anyway`,
      );
    }
    session.cwd = live.params.cwd ?? session.cwd;
    const cwd = scene.request.params.cwd ?? sessions.openingOf(scene.sessionId)?.request.params.cwd ?? script.workspace;
    const inLiveFolders = withLiveFolders([script.home, options.home], [cwd, session.cwd]);
    const localise = (text: string): string => withLiveSession(inLiveFolders(text), scene.sessionId, session.id);
    const cancel = new AbortController();
    if (isTurn(scene)) session.turns.add(cancel);
    const start = (): Promise<void> => playScene(stage, { session, scene, live, cancel, localise });
    // A setting may be changed in mid-turn, while the turn waits for the person.
    session.queue =
      isTurn(scene) || session.turns.size === 0
        ? session.queue.then(start)
        : Promise.all([session.queue, start()]).then(() => {});
  }

  return {
    receive(message) {
      if (message.type === "request") {
        const cue = sessions.cue(message);
        if (cue) queueScene(cue, message);
        else improvise(message);
      } else if (message.type === "response") client.onResponse(message);
      else if (message.type === "notification" && message.method === "session/cancel") {
        for (const turn of sessions.live.get(message.params.sessionId)?.turns ?? []) turn.abort();
      } else if (message.type === "other" && message.text !== "") {
        void options.send(errorText({ text: "null" }, ERROR_CODES.parse, "acp-fx fake: expected a JSON-RPC message."));
      }
    },
    async end() {
      client.onGone();
      await Promise.all([...sessions.live.values()].map(({ queue }) => queue));
      return keptToScript;
    },
  };
}

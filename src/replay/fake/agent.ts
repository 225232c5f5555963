// Plays a script to a live client. It is handed lines and gives lines, and knows nothing of stdio.

import {
  ERROR_CODES,
  errorText,
  type Message,
  PERMISSION_METHOD,
  type Request,
  type Response,
  resultText,
  updateOf,
  updateText,
  withId,
} from "../../acp/messages.ts";
import { optionsOf, outcomeOf, readAnswer, toolCallOf } from "../../acp/permission.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { improviseResult, mendedResult, neverRan, rejectedNow } from "./improvise.ts";
import { responseOf, type Scene, type Script, type Step } from "./script.ts";

export interface FakeOptions {
  /** 1 is the recorded pace. Without it, there are no pauses. */
  speed?: number;
  /** Also send the recorded `fs/*` and `terminal/*` requests, which a real editor carries out. */
  editorRequests?: boolean;
  /** Resolves when there is room for more. */
  send(text: string): Promise<void>;
  report(message: string): void;
}

export interface FakeAgent {
  receive(message: Message): void;
  /** The client has gone. Resolves, once all is said, with whether it kept to the script. */
  end(): Promise<boolean>;
}

interface Turn {
  cancel: AbortController;
  /** Calls whose recorded updates no longer apply. */
  muted: Set<string>;
  /** The client refused the latest call. Some agents end the turn as cancelled for that. */
  wasRefused?: boolean;
}

const OPENS_SESSION = new Set(["session/new", "session/load", "session/resume"]);
const EDITOR_METHOD = /^(fs|terminal)\//;

const promptText = ({ prompt }: JsonObject): string =>
  asArray(prompt)
    .map((block) => asString(asObject(block).text) ?? "")
    .join("");
const describe = ({ method, params }: Request): string =>
  promptText(params) ? `${method} "${shorten(promptText(params), 80)}"` : method;
const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener("abort", wake);
  });
}

export function createFakeAgent(script: Script, options: FakeOptions): FakeAgent {
  const unplayed = [...script.scenes];
  const sessions = new Map<
    string,
    { localise(text: string): string; queue: Promise<void>; turns: Set<Turn>; configOptions?: unknown }
  >();
  const waiting = new Map<string, (response?: Response) => void>();
  const terminals = new Map<string, string>();
  let spareId = 1_000_000;
  let keptToScript = true;
  let hasEnded = false;

  function sessionFor(id = ""): NonNullable<ReturnType<typeof sessions.get>> {
    const session = sessions.get(id) ?? {
      localise: (text: string) => text,
      queue: Promise.resolve(),
      turns: new Set(),
    };
    sessions.set(id, session);
    return session;
  }

  function openSession(id: string | undefined, recordedCwd: string, liveCwd: unknown): void {
    if (typeof liveCwd !== "string" || recordedCwd.length < 2) return void sessionFor(id);
    const literal = inJson(recordedCwd).replace(/\W/g, "\\$&");
    const pattern = new RegExp(`(?<=^|[^\\w.-]|\\\\[nt])${literal}(?![\\w-]|\\.\\w)`, "g");
    sessionFor(id).localise = (text) => text.replace(pattern, () => inJson(liveCwd));
  }

  async function ask(request: Request, text: string, { cancel }: Turn): Promise<Response | undefined> {
    const id = waiting.has(request.id.key) ? { text: String(++spareId), key: String(spareId) } : request.id;
    const answer = new Promise<Response | undefined>((resolve) => {
      waiting.set(id.key, resolve);
      cancel.signal.addEventListener("abort", () => resolve(undefined));
      if (hasEnded) resolve(undefined);
    });
    await options.send(withId(text, id));
    return answer;
  }

  async function playRequest({ outcome }: Step, request: Request, text: string, turn: Turn): Promise<void> {
    if (EDITOR_METHOD.test(request.method) && !options.editorRequests) return;
    const response = await ask(request, text, turn);
    if (!response) return turn.cancel.abort();
    const terminalId = asString(asObject(response.result).terminalId);
    if (terminalId !== undefined) terminals.set("", terminalId);
    if (request.method !== PERMISSION_METHOD) return;
    const isAllowed = outcomeOf(readAnswer(response, optionsOf(request.params)).answer) === "allowed";
    const toolCallId = asString(toolCallOf(request.params).toolCallId);
    const sessionId = asString(request.params.sessionId) ?? "";
    turn.wasRefused = !isAllowed;
    if (toolCallId === undefined) return;
    turn.muted.delete(toolCallId);
    if (outcome === (isAllowed ? "allowed" : "rejected")) return;
    turn.muted.add(toolCallId);
    await options.send((isAllowed ? neverRan : rejectedNow)(sessionId, toolCallId));
  }

  /** The editor picks terminal ids. A recorded one stands for the terminal made just before its first mention. */
  function withLiveTerminals(text: string): string {
    if (terminals.size === 0) return text;
    return text.replace(/(?<="terminalId":\s*")[^"]*/g, (recorded) => {
      if (!terminals.has(recorded)) terminals.set(recorded, terminals.get("") ?? recorded);
      return inJson(terminals.get(recorded) ?? recorded);
    });
  }

  function isMuted(message: Message, { muted }: Turn): boolean {
    const { toolCallId, sessionUpdate, status = "pending" } = updateOf(message) ?? {};
    if (sessionUpdate === "tool_call" && status === "pending") muted.delete(toolCallId as string);
    return muted.has(toolCallId as string);
  }

  async function play(scene: Scene, live: Request, turn: Turn): Promise<void> {
    const session = sessionFor(scene.sessionId);
    const { signal } = turn.cancel;
    let previous = scene.t;
    let hasReplied = false;
    let skipsEditorRequests = false;
    for (const step of scene.steps) {
      const { message } = step;
      const wait = options.speed ? (step.t - previous) / options.speed : 0;
      if (wait >= 1 && !signal.aborted) await pause(wait, signal);
      // The time that the person took to answer is theirs to take again.
      if (wait >= 1 || step.answeredAt) previous = step.answeredAt ?? step.t;
      if (signal.aborted) break;
      const text = withLiveTerminals(session.localise(message.text));
      if (message.type === "response") {
        hasReplied = true;
        session.configOptions = asObject(message.result).configOptions ?? session.configOptions;
        const mended = mendedResult(message.result, turn.wasRefused);
        await options.send(mended ? resultText(live.id, mended) : withId(text, live.id));
      } else if (message.type === "request") {
        // What the editor did for a call that is rejected now must not be done.
        if (skipsEditorRequests && EDITOR_METHOD.test(message.method)) continue;
        const muted = turn.muted.size;
        await playRequest(step, message, text, turn);
        if (message.method === PERMISSION_METHOD) skipsEditorRequests = turn.muted.size > muted;
      } else if (!isMuted(message, turn)) await options.send(text);
    }
    session.turns.delete(turn);
    if (hasReplied && signal.aborted && !("stopReason" in asObject(responseOf(scene)?.result))) {
      await options.send(
        updateText(scene.sessionId ?? "", { sessionUpdate: "state_update", state: "idle", stopReason: "cancelled" }),
      );
    }
    if (hasReplied) return;
    if (signal.aborted) return options.send(resultText(live.id, { stopReason: "cancelled" }));
    options.report(`the recording ends before the reply to ${describe(scene.request)}`);
    return options.send(
      live.method === "session/prompt"
        ? resultText(live.id, { stopReason: "end_turn" })
        : errorText(live.id, ERROR_CODES.invalidRequest, "acp-fx fake: the recording ends here."),
    );
  }

  function leaveScript(live: Request): string {
    const isKnown = live.method === "session/prompt" || OPENS_SESSION.has(live.method);
    const next = unplayed.find(
      ({ request }) => request.method === "session/prompt" || OPENS_SESSION.has(request.method),
    );
    const problem = `expected ${next ? describe(next.request) : "nothing more, as the recording is over"}, but got ${describe(live)}`;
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

  function onRequest(live: Request): void {
    const scene = findScene(live);
    if (!scene) {
      const session = sessions.get(asString(live.params.sessionId) ?? "");
      const result = openUnrecordedSession(live) ?? improviseResult(live, script, session?.configOptions);
      if (session && result?.configOptions) session.configOptions = result.configOptions;
      void options.send(result ? resultText(live.id, result) : leaveScript(live));
      return;
    }
    unplayed.splice(unplayed.indexOf(scene), 1);
    if (OPENS_SESSION.has(live.method))
      openSession(scene.sessionId, asString(scene.request.params.cwd) ?? script.workspace, live.params.cwd);
    const recordedPrompt = promptText(scene.request.params);
    if (recordedPrompt !== "" && recordedPrompt !== promptText(live.params)) {
      options.report(
        `expected ${describe(scene.request)}, but got ${describe(live)}; playing the recorded turn anyway`,
      );
    }
    const session = sessionFor(scene.sessionId);
    const turn: Turn = { cancel: new AbortController(), muted: new Set() };
    const isTurn = live.method === "session/prompt";
    if (isTurn) session.turns.add(turn);
    const start = (): Promise<void> => play(scene, live, turn);
    // A setting may be changed in mid-turn, while the turn waits for the person.
    session.queue =
      isTurn || session.turns.size === 0
        ? session.queue.then(start)
        : Promise.all([session.queue, start()]).then(() => {});
  }

  return {
    receive(message) {
      if (message.type === "request") onRequest(message);
      else if (message.type === "response") {
        waiting.get(message.id.key)?.(message);
        waiting.delete(message.id.key);
      } else if (message.type === "notification" && message.method === "session/cancel") {
        for (const { cancel } of sessions.get(asString(message.params.sessionId) ?? "")?.turns ?? []) cancel.abort();
      } else if (message.type === "other" && message.text !== "") {
        void options.send(errorText({ text: "null" }, ERROR_CODES.parse, "acp-fx fake: expected a JSON-RPC message."));
      }
    },
    async end() {
      hasEnded = true;
      for (const resolve of waiting.values()) resolve();
      await Promise.all([...sessions.values()].map(({ queue }) => queue));
      return keptToScript;
    },
  };
}

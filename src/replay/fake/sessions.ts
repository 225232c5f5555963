// Which recorded scene answers a live request. A live session plays a recorded one, however either was opened, and a
// recorded one can be played any number of times.

import { type Request, resultText } from "../../acp/messages.ts";
import { MAKES_SESSION, OPENS_SESSION } from "../../acp/methods.ts";
import { asObject, asString } from "../../base/json.ts";
import { isTurn, responseOf, type Scene } from "./storyboard.ts";

export interface LiveSession {
  id?: string;
  /** Set once the client has opened it. */
  isOpen?: boolean;
  hadTurn?: boolean;
  cwd?: unknown;
  configOptions?: unknown;
  unplayed: Scene[];
  /** One for each turn that is playing or queued. */
  turns: Set<AbortController>;
  queue: Promise<void>;
}

export interface Cue {
  session: LiveSession;
  scene: Scene;
}

export interface Sessions {
  /** By their live ids. What belongs to no session is under `undefined`. */
  live: ReadonlyMap<unknown, LiveSession>;
  /** Takes the scene for a request, if there is one. */
  cue(request: Request): Cue | undefined;
  /** The scene that opened a recorded session. */
  openingOf(sessionId: string | undefined): Scene | undefined;
}

/** What a second live session adds to the recorded id. */
const COPY = /-copy-\d+$/;

const opens = (scene: Scene): boolean => OPENS_SESSION.has(scene.request.method) && !responseOf(scene)?.error;

function take(scenes: Scene[], { method, params }: Request): Scene | undefined {
  const index = scenes.findIndex(
    ({ request }) =>
      request.method === method && ["modeId", "configId", "value"].every((key) => request.params[key] === params[key]),
  );
  return index < 0 ? undefined : scenes.splice(index, 1)[0];
}

export function createSessions(scenes: Scene[]): Sessions {
  const recorded = new Map<string, Scene[]>();
  for (const scene of scenes)
    if (scene.sessionId !== undefined)
      (recorded.get(scene.sessionId) ?? recorded.set(scene.sessionId, []).get(scene.sessionId))?.push(scene);
  const scenesOf = (id: string | undefined): Scene[] => recorded.get(id ?? "") ?? [];
  const withTurns = [...recorded.keys()].filter((id) => scenesOf(id).some(isTurn));
  /** Those with turns that no live session has taken yet. */
  const waiting = new Set(withTurns);
  const live = new Map<unknown, LiveSession>();
  let copies = 0;

  function add(id: string | undefined, unplayed: Scene[]): LiveSession {
    const session = { id, unplayed: [...unplayed], turns: new Set<AbortController>(), queue: Promise.resolve() };
    live.set(id, session);
    return session;
  }

  const connection = add(
    undefined,
    scenes.filter(({ sessionId, request }) => sessionId === undefined || MAKES_SESSION.has(request.method)),
  );
  const openingOf: Sessions["openingOf"] = (id) => scenesOf(id).find(opens);
  const anyWithTurns = (): string | undefined => waiting.values().next().value ?? withTurns[copies % withTurns.length];

  /** If the session was opened in another way then, or before the log began, there is only the reply to give. */
  function sceneToOpen(request: Request, sessionId: string): Scene {
    const same = scenesOf(sessionId).find((scene) => opens(scene) && scene.request.method === request.method);
    if (same) return same;
    const result = {
      ...asObject(responseOf(openingOf(sessionId))?.result),
      sessionId: MAKES_SESSION.has(request.method) ? sessionId : undefined,
    };
    const { id } = request;
    const message = { type: "response", text: resultText(id, result), id, result, error: undefined } as const;
    return { request: { ...request, params: {} }, t: 0, sessionId, steps: [{ t: 0, message }] };
  }

  function open(session: LiveSession, scene: Scene): Cue {
    if (opens(scene)) {
      session.isOpen = true;
      waiting.delete(scene.sessionId ?? "");
    }
    return { session, scene };
  }

  function make(request: Request): Cue {
    const recordedScene = take(connection.unplayed, request);
    if (recordedScene && recordedScene.sessionId === undefined) return { session: connection, scene: recordedScene };
    const source = recordedScene?.sessionId ?? anyWithTurns() ?? recorded.keys().next().value ?? "session";
    const id = live.get(source)?.isOpen ? `${source}-copy-${++copies}` : source;
    return open(add(id, scenesOf(source)), recordedScene ?? sceneToOpen(request, source));
  }

  /** A chat with no turn left goes on with another recorded session, such as one that the person had resumed. */
  function nextTurn(session: LiveSession, request: Request): Scene | undefined {
    if (!session.unplayed.some(isTurn) && (waiting.size > 0 || !session.hadTurn)) {
      const source = anyWithTurns();
      waiting.delete(source ?? "");
      session.unplayed = [...scenesOf(source)];
    }
    session.hadTurn = true;
    return take(session.unplayed, request);
  }

  return {
    live,
    openingOf,
    cue(request) {
      if (MAKES_SESSION.has(request.method)) return make(request);
      const id = asString(request.params.sessionId);
      const source = recorded.has(id ?? "") ? id : id?.replace(COPY, "");
      const session = live.get(id) ?? (recorded.has(source ?? "") ? add(id, scenesOf(source)) : undefined);
      if (!session) return undefined;
      if (OPENS_SESSION.has(request.method) && source !== undefined)
        return open(session, take(session.unplayed, request) ?? sceneToOpen(request, source));
      if (isTurn({ request }) && !session.isOpen) return undefined;
      const scene = isTurn({ request }) ? nextTurn(session, request) : take(session.unplayed, request);
      return scene && { session, scene };
    },
  };
}

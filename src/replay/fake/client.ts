// The live client, as the fake agent sees it: something to ask, until it goes.

import { type Request, type Response, withId } from "../../acp/messages.ts";
import { createOpenRequests } from "../../acp/pairing.ts";
import { isQuestionKey } from "../../governor/hook-question.ts";

export interface Lines {
  /** Resolves when there is room for more. */
  send(text: string): Promise<void>;
  /** Set behind a proxy that governs. Resolves with whether the call may run, or with nothing if it has no answer. */
  reportHookCall?(payload: string, stopped: AbortSignal): Promise<boolean | undefined>;
}

/** Asking resolves with nothing if the turn is cancelled, or the client goes, before it answers. */
export interface Client {
  ask(request: Request, text: string, turn: AbortController): Promise<Response | undefined>;
  askByHook(payload: string, turn: AbortController): Promise<boolean | undefined>;
  onResponse(response: Response): void;
  onGone(): void;
}

export function createClient({ send, reportHookCall }: Lines): Client {
  const waiting = createOpenRequests<(response: Response) => void>();
  const asking = new Set<AbortController>();
  let state: "connected" | "gone" = "connected";
  let spareId = 1_000_000;

  function untilStopped<T>(turn: AbortController, answer: Promise<T> | undefined): Promise<T | undefined> {
    return new Promise((resolve) => {
      const settle = (value?: T): void => {
        asking.delete(turn);
        turn.signal.removeEventListener("abort", giveUp);
        resolve(value);
      };
      const giveUp = (): void => settle();
      asking.add(turn);
      turn.signal.addEventListener("abort", giveUp);
      void answer?.then(settle);
      if (state === "gone") turn.abort();
    });
  }

  return {
    async ask(request, text, turn) {
      // A proxy would take the answer to a question of acp-fx's for its own.
      const isTaken = waiting.find(request.id) || isQuestionKey(request.id.key);
      const id = isTaken ? { text: String(++spareId), key: String(spareId) } : request.id;
      const answer = untilStopped(turn, new Promise<Response>((resolve) => waiting.open(id, resolve)));
      await send(withId(text, id));
      return answer;
    },
    askByHook: (payload, turn) => untilStopped(turn, reportHookCall?.(payload, turn.signal)),
    onResponse: (response) => waiting.close(response.id)?.(response),
    onGone() {
      state = "gone";
      for (const turn of asking) turn.abort();
    },
  };
}

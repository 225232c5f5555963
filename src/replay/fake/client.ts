// The live client, as the fake agent sees it: something to ask, until it goes.

import { type Request, type Response, withId } from "../../acp/messages.ts";
import { createOpenRequests } from "../../acp/pairing.ts";

export interface Client {
  /** Resolves with nothing if the turn is cancelled, or the client goes, before it answers. */
  ask(request: Request, text: string, cancelled: AbortSignal): Promise<Response | undefined>;
  onResponse(response: Response): void;
  onGone(): void;
}

export function createClient(send: (text: string) => Promise<void>): Client {
  const waiting = createOpenRequests<(response?: Response) => void>();
  let state: "connected" | "gone" = "connected";
  let spareId = 1_000_000;

  return {
    async ask(request, text, cancelled) {
      const id = waiting.find(request.id) ? { text: String(++spareId), key: String(spareId) } : request.id;
      const answer = new Promise<Response | undefined>((resolve) => {
        const settle = (response?: Response): void => {
          cancelled.removeEventListener("abort", giveUp);
          resolve(response);
        };
        const giveUp = (): void => settle();
        waiting.open(id, settle);
        cancelled.addEventListener("abort", giveUp);
        if (state === "gone") giveUp();
      });
      await send(withId(text, id));
      return answer;
    },
    onResponse: (response) => waiting.close(response.id)?.(response),
    onGone() {
      state = "gone";
      for (const resolve of waiting.all()) resolve();
    },
  };
}

// A scripted model on loopback. A conversation plays the script that the last "[[name]]" of its user messages names,
// so a subagent gets its own from the prompt that starts it.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { ModelCall } from "../../agents/trial.ts";
import { asObject, lookUp, tryParseJson } from "../../base/json.ts";
import { apiAt, asText, type Conversation, type Reply } from "./model-apis.ts";

/** One reply: a call, some text, or a call worked out from the results so far. */
export type Step = ModelCall | string | ((results: Map<string, string>) => ModelCall);

export interface ScriptedModel {
  url: string;
  /** The paths that were asked for under `/page`. */
  fetched: string[];
  /** All that the model was told in the person's name. */
  heard(): string;
  /** All that the model was told of a script's calls, or of one step's. */
  toldOf(script: string, step?: number): string;
  close(): void;
}

export const promptFor = (script: string): string => `Do it. [[${script}]]`;

/** A call's id is `SCRIPT_STEP`. */
export async function serveModel(scripts: Record<string, Step[]>, port = 0): Promise<ScriptedModel> {
  const played = new Map<string | undefined, number>();
  const results = new Map<string, string>();
  const fetched: string[] = [];
  let count = 0;
  let heard = "";

  function nextReply({ said, hasTools, results: told }: Conversation): Reply {
    const words = said.map(asText).join("\n");
    heard += words;
    for (const [id, result] of told) results.set(asText(id), asText(result));
    // A request with no tools is the agent's own business, such as a title.
    const name = hasTools ? [...words.matchAll(/\[\[(\w+)\]\]/g)].at(-1)?.[1] : undefined;
    const index = played.get(name) ?? 0;
    played.set(name, index + 1);
    const step = lookUp(scripts, name)?.[index] ?? "Done.";
    if (typeof step === "string") return { text: step, id: `text_${++count}` };
    return { call: typeof step === "function" ? step(results) : step, id: `${name}_${index}` };
  }

  const server = createServer(async (request, response) => {
    const { url = "", method } = request;
    if (url.startsWith("/page")) fetched.push(url);
    if (method !== "POST") return response.writeHead(url.startsWith("/page") ? 200 : 404).end("A page.");
    const body = asObject(tryParseJson(await readText(request).catch(() => "")));
    const api = apiAt(url);
    const reply = api.write(nextReply(api.read(body)), body, url);
    response.setHeader("content-type", typeof reply === "string" ? "text/event-stream" : "application/json");
    return response.end(asText(reply));
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    fetched,
    heard: () => heard,
    toldOf: (script, step) =>
      [...results]
        .flatMap(([id, text]) => (new RegExp(`(^|__)${script}_${step ?? "\\d+"}$`).test(id) ? text : []))
        .join("\n"),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

// The hook of an agent behind the proxy. It decides nothing: it asks the proxy, and waits.
import type * as Net from "node:net";
import { PROXY_HOOK_SECONDS } from "../agents/hook-command.ts";
import { describeError, InputError } from "../base/errors.ts";
import { asObject, asString, type JsonObject, tryParseJson } from "../base/json.ts";
import { lazyPackage } from "../base/lazy.ts";
import type { HookReply } from "../model/hook.ts";

const net = lazyPackage<typeof Net>("node:net");

/** Sooner than the agent, which would then run the call. */
const PATIENCE_MS = (PROXY_HOOK_SECONDS - 600) * 1000;

export function askProxy(socketPath: string, payload: JsonObject, signal?: AbortSignal): Promise<HookReply> {
  return new Promise((resolve, reject) => {
    const gone = (why: string): void =>
      reject(
        new InputError(`the acp-fx that governs this agent has gone (${why}). Restart the agent from the editor.`),
      );
    let text = "";
    const socket = net().connect({ path: socketPath, signal }).setEncoding("utf8");
    socket.setTimeout(PATIENCE_MS, () => {
      resolve({ stance: "block", reason: "acp-fx: nobody answered in time." });
      socket.destroy();
    });
    socket.on("data", (data: string) => (text += data));
    socket.on("error", (error) => gone(describeError(error)));
    socket.on("close", () => {
      const { outcome, reason } = asObject(tryParseJson(text));
      if (outcome === "pass") resolve({ stance: "pass" });
      else if (outcome === "block")
        resolve({ stance: "block", reason: asString(reason) || "acp-fx blocked this call." });
      else gone("it gave no answer");
    });
    socket.write(`${JSON.stringify(payload)}\n`);
  });
}

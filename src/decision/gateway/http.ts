import { errorCode } from "../../base/errors.ts";
import { asObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { packageVersion } from "../../base/own-files.ts";
import type { GatewayConfig } from "./config.ts";

export type Reply = { status: number; body: JsonObject } | { failure: string; timedOut?: boolean };

const MAX_REPLY_BYTES = 4 * 2 ** 20;

let client: string | undefined;

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return "";
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** One attempt. A `failure` is a timeout or a network error, and so worth a retry; an HTTP status never is. */
export async function post(config: GatewayConfig, path: string, body: string, cancel?: AbortSignal): Promise<Reply> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, config.timeoutMs);
  cancel?.addEventListener("abort", abort);
  client ??= `acp-fx/${packageVersion()}`;
  let status: number | undefined;
  try {
    const response = await fetch(config.base + path, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${config.credential}`,
        "Content-Type": "application/json",
        "X-GS-Client": client,
      },
      body,
      redirect: "manual",
      signal: controller.signal,
    });
    status = response.status;
    // A server that echoes the key must not get it into a log.
    const text = (await readBody(response)).replaceAll(
      (config.credential?.length ?? 0) >= 8 ? (config.credential as string) : "\0",
      "(the key)",
    );
    return { status, body: asObject(tryParseJson(text)) };
  } catch (error) {
    if (status !== undefined && status !== 200) return { status, body: {} };
    const cause = errorCode((error as Error).cause) ?? "network error";
    const timedOut = controller.signal.aborted;
    return { timedOut, failure: timedOut ? `gave no answer in ${config.timeoutMs} ms` : `is unreachable (${cause})` };
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", abort);
  }
}

// Posts JSON to a server that takes a key: the gateway, or the reviewer.
import { errorCode } from "../base/errors.ts";
import { asObject, type JsonObject, tryParseJson } from "../base/json.ts";

export interface Server {
  base: string;
  credential?: string;
  timeoutMs: number;
}

export type Reply = { status: number; body: JsonObject } | { failure: string; timedOut?: boolean };

const MAX_REPLY_BYTES = 4 * 2 ** 20;

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** A key goes wherever this points, so it must not travel in the clear. */
export function readSafeUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password) return undefined;
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url)) ? url : undefined;
}

export const baseOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/+$/, "");

/** Anything else cannot go in a header, and the error for it would quote the key. */
export const fitsHeader = (credential: string): boolean => /^[!-~]+$/.test(credential);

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

/** One attempt. A `failure` is a timeout or a network error. */
export async function post(
  server: Server,
  { path, body, headers }: { path: string; body: string; headers?: Record<string, string> },
  cancel?: AbortSignal,
): Promise<Reply> {
  const { base, credential = "", timeoutMs } = server;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  cancel?.addEventListener("abort", abort);
  let status: number | undefined;
  try {
    const response = await fetch(base + path, {
      method: "POST",
      headers: {
        ...(credential && { Authorization: `Bearer ${credential}` }),
        "Content-Type": "application/json",
        ...headers,
      },
      body,
      redirect: "manual",
      signal: controller.signal,
    });
    status = response.status;
    const text = await readBody(response);
    // A server that echoes the key must not get it into a log.
    const harmless = credential.length >= 8 ? text.replaceAll(credential, "(the key)") : text;
    return { status, body: asObject(tryParseJson(harmless)) };
  } catch (error) {
    if (status !== undefined && status !== 200) return { status, body: {} };
    const cause = errorCode((error as Error).cause) ?? "network error";
    const timedOut = controller.signal.aborted;
    return { timedOut, failure: timedOut ? `gave no answer in ${timeoutMs} ms` : `is unreachable (${cause})` };
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", abort);
  }
}

import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname } from "node:path";
import { describeError } from "../base/errors.ts";
import { stringsIn } from "../base/json.ts";
import type { Place } from "../model/place.ts";
import { stricterOf } from "../model/verdict.ts";
import { type Masker, maskData } from "../secrets/masker.ts";
import { cutEntry } from "./audit-cut.ts";
import type { AuditEntry } from "./audit-entry.ts";

export const AUDIT_VERSION = 1;

/** Who wrote an entry, and where. A team's logs are read together. */
export interface Writer extends Pick<Place, "workspace" | "home"> {
  agent?: string;
  user: string;
  host: string;
}

export function originOf({ workspace, home }: Pick<Place, "workspace" | "home">, agent?: string): Writer {
  const { USER, USERNAME } = process.env;
  return { agent, workspace, home, user: USER ?? USERNAME ?? basename(home), host: hostname() };
}

/** Logs are filtered by verdict, so where there is no policy, the gateway's stands in. */
function gatewayVerdicts(entry: AuditEntry): object {
  if (entry.event !== "decision" || entry.gateway === undefined) return {};
  const remote = entry.gateway === "outage" ? "ask" : entry.gateway;
  return { verdict: entry.verdict ?? remote, combined: stricterOf(entry.verdict ?? remote, remote) };
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

/**
 * Each entry is one write to a file opened for appending, so several proxies can share a log. It is opened anew each
 * time, so that a log that has been rotated or deleted is not written into the void.
 */
export function createAuditLog(
  file: string,
  origin: Readonly<Writer>,
  masker: Masker | undefined,
  onFailure: (reason: string) => void,
): (entry: AuditEntry) => boolean {
  let state: "new" | "sound" | "failing" = "new";

  function append(line: string): void {
    if (state !== "sound") mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const descriptor = openSync(file, "a+", 0o600);
    try {
      const bytes = Buffer.from(state !== "sound" && endsMidLine(descriptor) ? `\n${line}` : line);
      if (writeSync(descriptor, bytes) < bytes.length) throw new Error("the disk took only part of the entry");
    } finally {
      closeSync(descriptor);
    }
  }

  return (entry) => {
    try {
      // A session may have a workspace of its own.
      const workspace = "workspace" in entry ? entry.workspace : origin.workspace;
      const at = new Date().toISOString();
      const line = { v: AUDIT_VERSION, at, ...cutEntry(entry), ...gatewayVerdicts(entry), ...origin, workspace };
      const masked = masker?.mayHoldSecret(stringsIn(line).join("\n")) ? maskData(line, masker) : line;
      append(`${JSON.stringify(masked)}\n`);
      state = "sound";
    } catch (error) {
      if (state !== "failing") onFailure(describeError(error));
      state = "failing";
    }
    return state === "sound";
  };
}

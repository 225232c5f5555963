// An installed hook also runs in an agent that is behind the proxy. The proxy lists the sessions that it logs, so that
// the hook does not log them again. A variable alone would not do: an agent that one of them starts inherits it.

import { appendFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { orNothing } from "../base/errors.ts";

export const SESSIONS_VARIABLE = "ACP_FX_PROXY_SESSIONS";

export interface SessionList {
  file: string;
  add(sessionId: string): void;
}

const lineOf = (auditFile: string, sessionId: string): string => `${JSON.stringify([resolve(auditFile), sessionId])}\n`;

/** If it cannot be written or read, a call is only logged twice. */
export function listSessions(folder: string, auditFile: string): SessionList {
  const [file, listed] = [join(folder, "sessions"), new Set<string>()];
  return {
    file,
    add(sessionId) {
      if (!listed.has(sessionId)) orNothing(() => appendFileSync(file, lineOf(auditFile, sessionId)));
      listed.add(sessionId);
    },
  };
}

export function isLoggedByProxy(auditFile: string, sessionId: string): boolean {
  const file = process.env[SESSIONS_VARIABLE];
  return Boolean(file && orNothing(() => readFileSync(file, "utf8"))?.includes(lineOf(auditFile, sessionId)));
}

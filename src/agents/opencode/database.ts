// OpenCode keeps its sessions in SQLite. They are given here in the form that `opencode export` prints.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describeError, InputError } from "../../base/errors.ts";
import { isMissing, statOfFile } from "../../base/folders.ts";
import { asObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { headOf } from "../../base/json-rows.ts";
import { lazyPackage } from "../../base/lazy.ts";
import type { Machine } from "../agent.ts";
import type { StoredTranscript } from "../transcript.ts";

interface Database {
  prepare(sql: string): { iterate(parameters: unknown[]): Iterable<JsonObject> };
}

const libsql = lazyPackage<new (address: string, options: { timeout: number }) => Database>("libsql");

const SESSIONS = `
  select id, parent_id, directory, time_created, time_updated,
    (select total(octet_length(data)) from part where session_id = session.id) as bytes
  from session order by time_created`;

const PARTS = `
  select message.data ->> 'role' as role, message.time_created, part.data
  from message cross join part on part.message_id = message.id
  where message.session_id = ? order by message.time_created, message.id, part.id`;

function open(file: string): Database {
  // Even a reader would leave a write-ahead log behind. With none there, nobody is writing, and none is needed.
  const mode = existsSync(`${file}-wal`) ? "mode=ro" : "immutable=1";
  return new (libsql())(`${pathToFileURL(file)}?${mode}`, { timeout: 2000 });
}

/** With an id, that session and its subagents'. */
function sessionsIn(file: string, id?: string): StoredTranscript[] {
  statOfFile(file);
  let database: Database | undefined;

  function* select(sql: string, ...parameters: unknown[]): Generator<JsonObject> {
    try {
      database ??= open(file);
      yield* database.prepare(sql).iterate(parameters);
    } catch (error) {
      const [why] = describeError(error).split("\n");
      throw new InputError(
        `${file}: cannot read this as OpenCode's database: ${why}. Save a session with \`opencode export ID > session.json\`, and give that file.`,
      );
    }
  }

  function* rowsOf({ id, directory, time_created }: JsonObject): Generator<JsonObject> {
    yield { info: { id, directory, time: { created: time_created } } };
    for (const { role, time_created: created, data } of select(PARTS, id))
      yield { messages: [{ info: { role, time: { created } }, parts: [asObject(tryParseJson(String(data)))] }] };
  }

  // A session starts after its parent.
  const family = new Set<unknown>([id]);
  const isWanted = (session: JsonObject): unknown =>
    id === undefined || ((session.id === id || family.has(session.parent_id)) && family.add(session.id));
  return [...select(SESSIONS)].filter(isWanted).map((session) => ({
    file: `${file}#${session.id}`,
    bytes: Number(session.bytes),
    changedAt: Number(session.time_updated),
    rows: () => rowsOf(session),
  }));
}

export function storedSessions({ home, environment }: Machine): StoredTranscript[] {
  const file = join(environment.XDG_DATA_HOME || join(home, ".local", "share"), "opencode", "opencode.db");
  return isMissing(file) ? [] : sessionsIn(file);
}

/** A database stands for all its sessions, and `opencode.db#ID` for one. */
export function sessionsAt(path: string): StoredTranscript[] {
  const [file = path, id] = path.split(/#(?=ses_\w+$)/);
  if (!headOf(file).startsWith("SQLite format 3\0")) return [];
  const sessions = sessionsIn(file, id);
  if (sessions.length > 0) return sessions;
  throw new InputError(
    `${path}: there is no such session. \`acp-fx list --history --all\` shows those that there are.`,
  );
}

// The clients of databases and queues.

import type { Classes } from "../model/classes.ts";
import { ALWAYS, LOSES_DATA, outlined, withVersion } from "./_helpers.ts";
import type { Invocation, ProgramRecord, Records, Situation } from "./_record.ts";
import { classifyStatements } from "./_sql.ts";
import { HOLE } from "./_words.ts";

function classifyClient(invocation: Invocation, situation: Situation): Classes {
  const isOpen = invocation.given("-c -e").some(({ values }) => values[0]?.template === HOLE);
  return isOpen ? { "@destructive": "runs statements that are computed" } : classifyStatements(invocation, situation);
}

const client = (options = ""): ProgramRecord => ({ syntax: "words", options, classify: classifyClient });
const losing = (phrases: string): ProgramRecord => ({ destroys: { [LOSES_DATA]: phrases } });

const FLUSHES = /(^|["'\n])\s*(flushall|flushdb|shutdown)\b/i;

const REDIS: ProgramRecord = {
  classify: ({ operands }, { input = "", takesAll }) => ({
    "@destructive":
      [input, ...operands.map(({ text }) => text)].some((text) => FLUSHES.test(text)) ||
      (takesAll && operands.some(({ text }) => /^(del|unlink)$/i.test(text)))
        ? LOSES_DATA
        : undefined,
  }),
};

export const DATABASES: Records = {
  psql: {
    ...withVersion("--version", client("-c|--command=")),
    examples: { "@destructive": ["psql -c 'drop table users'"] },
  },
  sqlite3: withVersion("--version", client()),
  ...outlined("mysql mariadb mycli cqlsh cockroach", client("-e|--execute=")),
  ...outlined("mongosh mongo", client("-e|--eval=")),
  ...outlined(
    "pgcli litecli duckdb sqlite sqlcmd sqlplus usql clickhouse clickhouse-client cypher-shell snowsql",
    client(),
  ),
  ...outlined("redis-cli valkey-cli keydb-cli", REDIS),
  ...outlined("dropdb pg_dropcluster pg_resetwal", losing(ALWAYS)),
  ...outlined("mysqladmin mariadb-admin", losing("... drop|shutdown")),
  ...outlined("pg_restore", losing("-c|--clean")),
  ...outlined("mongorestore", losing("--drop")),
  ...outlined("etcdctl", losing("del --prefix|--from-key, rm -r|--recursive, member remove")),
  ...outlined("influx", losing("delete, bucket|org delete")),
  ...outlined("rabbitmqctl", losing("reset|force_reset|purge_queue|delete_.*")),
  ...outlined("kafka-topics kafka-topics.sh", losing("--delete")),
  ...outlined("bq", { ...client(), ...losing("rm|truncate") }),
  ...outlined("turso", { ...client(), ...losing("db|group destroy") }),
  ...outlined("pscale neon neonctl", losing("... delete|reset")),
};

// Statements that lose a database's data, in SQL and in the shells of other stores.

import type { Classes } from "../model/classes.ts";
import { LOSES_DATA } from "./_helpers.ts";
import type { Invocation, Situation } from "./_record.ts";
import { allWords } from "./_sending.ts";

const QUOTED_OR_COMMENT = /'[^']*'|\/\*[^!][^*]*\*\/|--\s[^\n]*/g;
const DROPS =
  /\bdrop\s+(table|database|schema|keyspace|tablespace|owned|column|partition)\b|\btruncate\s+[\w"`[]|\balter\s+table\s+\S+\s+drop\s+(?!constraint|index|foreign|primary|key|check)/i;
const CHANGES_ROWS = /\bdelete\s+from\b|^\s*update\s+\S+\s+set\b/i;
const NARROWED = /\bwhere\b(?!\s+(1\s*=\s*1|true|1)\s*$)/i;
const CALLS =
  /\.(dropDatabase|drop|drop_all|dropAllUsers|flushall|flushdb)\s*\(|\.(deleteMany|remove|delete_many)\s*\(\s*(\{\s*\})?\s*\)|\bdetach\s+delete\b|\.(delete_all|destroy_all)\b|\.all\(\)\.delete\(/i;

export function losesData(text: string): boolean {
  const statements = text.replace(QUOTED_OR_COMMENT, " ").split(";");
  return (
    CALLS.test(text) || statements.some((one) => DROPS.test(one) || (CHANGES_ROWS.test(one) && !NARROWED.test(one)))
  );
}

/** For a program that may be given statements in any of its words, or as its input. */
export function classifyStatements(invocation: Invocation, { input = "" }: Situation): Classes {
  const texts = allWords(invocation).map(({ text }) => text.replace(/^(--[\w-]+=|-[ceqQ])/, ""));
  const isTemporary = /^(:memory:|\/tmp\/[\w.-]+\.(db|sqlite3?))$/.test(invocation.operands[0]?.text ?? "");
  return !isTemporary && [...texts, input].some(losesData) ? { "@destructive": LOSES_DATA } : {};
}

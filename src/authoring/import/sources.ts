// Finds out whose rules a file holds, and has that agent's reader read them.

import { RULE_READERS } from "../../agents/readers.ts";
import type { ImportMachine, NativeRules, RuleReader } from "../../agents/rule-reader.ts";
import { InputError } from "../../base/errors.ts";
import { parseDocument } from "../../base/jsonc.ts";

export interface RuleSource extends NativeRules {
  file: string;
  /** What such a file is called. */
  name: string;
}

const AGENTS = RULE_READERS.map(({ id }) => id).join(", ");

export function readerNamed(name: string): RuleReader {
  const reader = RULE_READERS.find(({ id }) => id === name.toLowerCase());
  if (reader) return reader;
  throw new InputError(`--from "${name}" is not an agent whose rules can be imported. Give one of ${AGENTS}.`);
}

/** What the file holds counts for more than its name, since it may be a copy or a pipe. */
function readerOf(file: string, text: string): RuleReader {
  const isJson = /^\s*(\{|\/[/*])/.test(text) || /\.jsonc?$/i.test(file);
  const document = isJson ? parseDocument(text, file) : undefined;
  const reader = RULE_READERS.find((one) => one.recognises({ file, text, document }));
  if (reader) return reader;
  throw new InputError(
    `${file}: holds no permission rules that acp-fx knows. Check that it is the right file, or say whose it is with --from (${AGENTS}).`,
  );
}

export function readSource(
  file: string,
  text: string,
  machine: ImportMachine,
  reader = readerOf(file, text),
): RuleSource {
  return { file, name: reader.name, ...reader.read({ file, text }, machine) };
}

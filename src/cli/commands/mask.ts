import { describeError, InputError } from "../../base/errors.ts";
import { isDevice } from "../../base/new-file.ts";
import { count } from "../../base/text.ts";
import { keepCallsOnly } from "../../recording/calls-only.ts";
import { writeRecording } from "../../recording/journal.ts";
import { isLoss } from "../../recording/reader.ts";
import type { SessionRecord } from "../../recording/records.ts";
import { createMasker } from "../../secrets/masker.ts";
import { finish, openWithProgress } from "../inputs.ts";
import { say } from "../io.ts";

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "dg");
  } catch (error) {
    throw new InputError(
      `--pattern: ${describeError(error)}. Write a JavaScript regular expression, with no slashes round it.`,
    );
  }
}

export function mask(file: string, flags: { output: string; pattern?: string[]; callsOnly?: boolean }): number {
  const masker = createMasker({ environment: process.env, patterns: flags.pattern?.map(compile) });
  const first = openWithProgress(file);
  // A pipe can be read only once.
  const piped = isDevice(file) ? [...first.records] : undefined;
  // The first reading is always of the whole file: a secret may be named in a part that is dropped.
  function* records(pass: "learn" | "write"): Generator<SessionRecord> {
    if (pass === "learn") return yield* piped ?? first.records;
    const all = piped ?? openWithProgress(file).records;
    yield* flags.callsOnly ? keepCallsOnly(all) : all;
    if (first.problems.some(isLoss))
      yield { type: "gap", t: 0, reason: "the recording that this was masked from had lost records" };
  }
  writeRecording(flags.output, first.header, records, masker);
  say(
    `wrote ${flags.output}, with ${count(masker.count(), "more secret")} masked. Masking free text is best effort: read it with \`acp-fx show --frames\` before you share it.`,
  );
  return finish(first.problems);
}

// A long run of past calls is replayed in pieces, so that whoever only counts them need keep none.

import type { Dialect } from "../agents/dialect.ts";
import type { CallEntry } from "../agents/transcript.ts";
import { stringsIn } from "../base/json.ts";
import { subjectOfOperation } from "../model/call.ts";
import type { PastCall } from "../model/past-call.ts";
import type { Masker } from "../secrets/masker.ts";
import type { PastJudge } from "./past.ts";
import { emptyReplay, type Replay } from "./results.ts";

const PIECE_CALLS = 200;
const SHOWS_SECRETS =
  /\b(print)?env\b|config|settings|secret|credential|token|passw|\.(pem|key|tfvars|npmrc|netrc|pypirc)\b/i;
const LONGEST_LESSON = 4096;

/** A piece is read whole before it is judged, so that the masker has seen what comes a little later too. */
export function* replayInPieces<Digest>(
  file: string,
  dialect: Dialect,
  calls: Iterable<PastCall>,
  judgePast: PastJudge<Digest>,
): Generator<Replay<Digest>> {
  const piece: PastCall[] = [];
  let at = 0;
  function judgePiece(): Replay<Digest> {
    const replay = { ...emptyReplay<Digest>(file, dialect), continues: at > 0 };
    for (const past of piece.splice(0)) judgePast(past, replay, at++);
    return replay;
  }
  for (const past of calls) if (piece.push(past) === PIECE_CALLS) yield judgePiece();
  if (piece.length > 0 || at === 0) yield judgePiece();
}

/**
 * Output is never printed, but a secret in it may turn up in a later command. To read all of it would take longer than
 * the replay, so the masker is shown only what came of calls that name a likely place.
 */
export function createSecretWatch(masker: Masker): (entry: CallEntry) => void {
  let latest = "";
  return ({ started: { call }, output }) => {
    if (output === latest || !call.operations.some((one) => SHOWS_SECRETS.test(subjectOfOperation(one)))) return;
    latest = output;
    for (const text of [output, ...stringsIn(call.input)]) masker.learnFrom(text.slice(0, LONGEST_LESSON));
  };
}

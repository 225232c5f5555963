// What a policy change does, to every possible call and to the recorded ones.

import { flavourOf, normalisePlace, type Place } from "../model/place.ts";
import type { Policy } from "../policy/rules.ts";
import type { Change } from "../replay/changes.ts";
import { type Describe, type Difference, describeDifferences } from "./difference.ts";
import type { Probe } from "./probes.ts";
import { type Confirmed, type Proof, proveWithLocks } from "./prove.ts";
import type { RecordedChange, RecordedChanges } from "./recorded.ts";
import { type Widening, wideningsOf } from "./widening.ts";

/** `no` is proved. */
export type Proved = "yes" | "no" | "unknown";

export interface Witness extends Difference, Omit<Probe, "exact" | "place"> {
  /** Set where it holds only in another workspace, or for another user. */
  workspace?: string;
  home?: string;
  /** Set where it needs a repository or an additional directory at these folders. */
  roots?: string[];
  arguments?: unknown;
  needsLaterFile?: true;
}

export interface PolicyDiff extends RecordedChanges {
  loosened: Proved;
  /** Whether any deny got weaker. */
  undenied: Proved;
  tightened: Proved;
  /** A call for each cause of a looser verdict, those that were denied first. */
  witnesses: Witness[];
  /** The same for stricter verdicts. */
  tightenings: Witness[];
  /** What might be loosened besides, and could be neither shown nor ruled out. */
  doubts: string[];
  /** What would widen `--sandbox`. It has no part in the conclusions, which are about calls. */
  widenings: Widening[];
}

export interface DiffOptions {
  recorded?: RecordedChanges;
  steps?: number;
}

export const SEARCH_STEPS = 20_000_000;

/** As a person would give it to `--workspace` or `--home`. */
function asWritten(folder: string, { flavour }: Place): string {
  if (flavour !== "windows") return folder;
  const drive = folder
    .replace(/^\/(?=[a-z]:)/, "")
    .replace(/^.:$/, "$&/")
    .replaceAll("/", "\\");
  return flavourOf(drive) === "windows" ? drive : `\\${drive}`;
}

function witnessesOf(
  confirmed: Confirmed[],
  given: Place,
  describe: (one: Confirmed) => ReturnType<Describe>,
): Witness[] {
  const witnesses = confirmed.map((one): Witness => {
    const { exact, place: _place, ...call } = one.probe;
    const isOtherFlavour = (one.place.flavour === "windows") !== (given.flavour === "windows");
    const [workspace, home] = (["workspace", "home"] as const).map((folder) =>
      one.place[folder] === given[folder] && !isOtherFlavour ? undefined : asWritten(one.place[folder], one.place),
    );
    return {
      ...call,
      ...describe(one),
      workspace,
      home,
      roots: one.place.roots?.map((root) => asWritten(root, one.place)),
      arguments: exact?.input,
      needsLaterFile: one.needsLaterFile,
    };
  });
  const causes = witnesses.map(({ because, oldRule, step }) => JSON.stringify([because, oldRule, step]));
  const firsts = new Map(causes.map((cause, index) => [cause, index] as const).reverse());
  return witnesses.filter((_, index) => firsts.get(causes[index] as string) === index);
}

const rank = ({ undenied, change }: Change): number => (undenied ? 0 : change === "loosened" ? 1 : 2);
const gravestFirst = (changes: RecordedChange[] = []): RecordedChange[] =>
  changes.toSorted((a, b) => rank(a) - rank(b));

/** The policies may share a base: all but the last file of each. */
export function diffPolicies(before: Policy, after: Policy, place: Place, options: DiffOptions = {}): PolicyDiff {
  const given = normalisePlace(place);
  const describe = describeDifferences(before, after);
  const [changes, unasked] = [gravestFirst(options.recorded?.changes), gravestFirst(options.recorded?.unasked)];
  const steps = options.steps ?? SEARCH_STEPS;
  const loosening = proveWithLocks(before, after, given, steps);
  const tightening = proveWithLocks(after, before, given, steps);
  function conclude({ confirmed, doubts }: Proof, isRecorded: (change: Change) => unknown): Proved {
    if (confirmed.length > 0 || changes.some(isRecorded) || unasked.some(isRecorded)) return "yes";
    return doubts.length > 0 ? "unknown" : "no";
  }
  const undenying = {
    confirmed: loosening.confirmed.filter(({ stricter }) => stricter.verdict === "deny"),
    doubts: loosening.doubts.filter(({ from }) => from === "deny"),
  };
  return {
    loosened: conclude(loosening, ({ change }) => change === "loosened"),
    undenied: conclude(undenying, ({ undenied }) => undenied),
    tightened: conclude(tightening, ({ change }) => change === "tightened"),
    witnesses: witnessesOf(loosening.confirmed, given, ({ stricter, looser }) => describe(stricter, looser)),
    tightenings: witnessesOf(tightening.confirmed, given, ({ stricter, looser }) => describe(looser, stricter)),
    doubts: [...new Set(loosening.doubts.map(({ why }) => why))],
    widenings: wideningsOf(before, after, given, steps),
    changes,
    unasked,
  };
}

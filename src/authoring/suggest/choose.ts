// Chooses the few rules that save the most prompts.

import type { Topic } from "../../replay/overview.ts";
import type { Case, WorkSession } from "./evidence.ts";

/** With more rejections than this for each allow, a rule is not drafted. */
const MOST_REJECTED = 0.25;

const idOf = ({ category, pattern }: Topic): string => `${category}\n${pattern}`;

/** `bd *` does for `bd show *`. */
const covers = (wide: Topic, narrow: Topic): boolean =>
  wide === narrow ||
  (wide.category === "bash" &&
    narrow.category === "bash" &&
    wide.pattern?.endsWith(" *") === true &&
    narrow.pattern?.startsWith(wide.pattern.slice(0, -1)) === true);

interface Candidate {
  topic: Topic;
  /** The calls that need it, each with the rules that it still lacks. */
  needs: { lacks: Set<Candidate>; sessions: WorkSession[] }[];
  allowed: number;
  rejected: number;
}

/** A call that lacks several rules counts for a share. Repeats within a session count for less than another session. */
function gainOf({ needs }: Candidate): number {
  const bySession = new Map<WorkSession, number>();
  for (const { lacks, sessions } of needs)
    for (const session of sessions) bySession.set(session, (bySession.get(session) ?? 0) + 1 / lacks.size);
  return [...bySession.values()].reduce((sum, share) => sum + Math.min(share, share ** 0.75), 0);
}

/** Takes the best, one after another. One that ends up settling no call, for want of others, makes room for the next. */
function takeBest(open: Set<Candidate>, most: number): Candidate[] {
  let taken: Candidate[] = [];
  const settling = (): Candidate[] => taken.filter(({ needs }) => needs.some(({ lacks }) => lacks.size === 0));
  while (settling().length < most && taken.length < 2 * most && open.size > 0) {
    const [best] = [...open]
      .map((candidate) => [candidate, gainOf(candidate)] as const)
      .reduce((a, b) => (b[1] > a[1] ? b : a));
    taken = [...taken.filter(({ topic }) => !covers(best.topic, topic)), best];
    for (const settled of [...open].filter(({ topic }) => covers(best.topic, topic))) {
      open.delete(settled);
      for (const { lacks } of settled.needs) lacks.delete(settled);
    }
  }
  return settling();
}

/** The best come first. `contested` would have been among them, but for what people rejected. */
export function chooseAllows(
  cases: readonly Case[],
  most: number,
  minimum: number,
): { chosen: Topic[]; contested: Topic[] } {
  const candidates = new Map<string, Candidate>();
  for (const { topics, allowed, rejected } of cases) {
    if (topics.some(({ pattern }) => pattern === undefined)) continue;
    const need = { lacks: new Set<Candidate>(), sessions: allowed.map(({ session }) => session) };
    for (const topic of topics) {
      const candidate = candidates.get(idOf(topic)) ?? { topic, needs: [], allowed: 0, rejected: 0 };
      candidates.set(idOf(topic), candidate);
      candidate.needs.push(need);
      candidate.allowed += allowed.length;
      // A rejection tells against a part only if no other could have been the cause.
      if (topics.length === 1) candidate.rejected += rejected.length;
      need.lacks.add(candidate);
    }
  }
  const seen = [...candidates.values()].filter(({ allowed }) => allowed >= minimum);
  const isContested = ({ allowed, rejected }: Candidate): boolean => rejected > allowed * MOST_REJECTED;
  const open = new Set(seen.filter((candidate) => !isContested(candidate)));
  const chosen = takeBest(open, most).map(({ topic }) => topic);
  return { chosen, contested: seen.filter(isContested).map(({ topic }) => topic) };
}

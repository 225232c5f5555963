// Whatever makes the number of calls differ from what the transcripts hold is counted here, and told at the end.
import type { Omission } from "../../agents/transcript.ts";
import type { InputError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Problem } from "../reader.ts";

type Reason = Omission | "copy" | "no workspace";

export interface Omissions {
  add(reason: Reason, file: string): void;
  /** A file or a folder that could not be read, or not to its end. */
  unread(error: InputError): void;
  problems(): Problem[];
}

const WORDING: Record<Reason, [Problem["kind"], (amount: number) => string]> = {
  "unknown row": [
    "skipped",
    (n) => `skipped ${count(n, "row")} that this acp-fx cannot read, and that may hold a call`,
  ],
  "lone result": ["skipped", (n) => `skipped ${count(n, "result")} whose call is not in the transcript`],
  copy: ["note", (n) => `left out ${count(n, "copy", "copies")} of a call, as a resumed or forked session holds`],
  script: ["note", (n) => `for ${count(n, "code-mode script")}, only the calls that were completed are known`],
  "no workspace": ["note", (n) => `left out ${count(n, "session")} whose folder is not known. Add --all for those`],
};

/** What the user named and cannot be read is a loss. In a whole history, it is only skipped. */
export function createOmissions(isHistory = false): Omissions {
  const tallies = new Map<Reason, { amount: number; files: Set<string> }>();
  const unread = new Set<string>();
  return {
    add(reason, file) {
      const tally = tallies.get(reason) ?? { amount: 0, files: new Set() };
      tally.amount++;
      tally.files.add(file);
      tallies.set(reason, tally);
    },
    unread: ({ message }) => unread.add(message),
    problems: () => [
      ...Array.from(unread, (message): Problem => ({ kind: isHistory ? "skipped" : "damage", offset: 0, message })),
      ...Array.from(tallies, ([reason, { amount, files }]): Problem => {
        const [kind, describe] = WORDING[reason];
        const [first] = files;
        const where = files.size === 1 ? first : `${first} and ${count(files.size - 1, "other")}`;
        return { kind, offset: 0, rows: amount, message: `${where}: ${describe(amount)}.` };
      }),
    ],
  };
}

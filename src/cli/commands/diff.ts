import type { Policy } from "../../policy/rules.ts";
import { diffPolicies, type PolicyDiff, type Proved } from "../../proof/diff.ts";
import { compareRecorded } from "../../proof/recorded.ts";
import type { FailOn } from "../../replay/changes.ts";
import { diffMarkdown, diffText } from "../../report/diff.ts";
import { jsonReport } from "../../report/json.ts";
import { checkHistoryFlags } from "../history.ts";
import { finish } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";
import { loadPolicyAndWarn, placeFrom } from "../policies.ts";
import { openSources, type SourceFlags } from "../sources.ts";

interface Flags extends SourceFlags {
  base?: string[];
  failOn?: FailOn;
  sandbox?: boolean;
  format: "text" | "json" | "markdown";
  workspace?: string;
  home?: string;
}

function conclusionsFor(failOn: FailOn, diff: PolicyDiff): Proved[] {
  return failOn === "changed" ? [diff.loosened, diff.tightened] : [diff[failOn]];
}

export async function diff(oldFile: string, newFile: string, paths: string[], flags: Flags): Promise<number> {
  const { layers: base } = loadPolicyAndWarn(flags.base ?? []);
  const overBase = (file: string): Policy => ({ layers: [...base, ...loadPolicyAndWarn([file]).layers] });
  const [before, after] = [overBase(oldFile), overBase(newFile)];
  const recorded = compareRecorded(before, after);
  const hasCalls = paths.length > 0 || flags.history;
  checkHistoryFlags(flags);
  const { replays = [], problems = [] } = hasCalls ? openSources(paths, { digest: recorded.digest }, flags) : {};
  let hasPastCalls = false;
  for await (const replay of replays) {
    recorded.add(replay);
    hasPastCalls ||= replay.isPast === true;
  }
  const result = diffPolicies(before, after, placeFrom(flags), { recorded });
  await print(
    flags.format === "json"
      ? jsonReport(result)
      : (flags.format === "markdown" ? diffMarkdown : diffText)(result, hasCalls ? recorded.totals : undefined),
  );

  for (const rule of recorded.hiddenRules)
    say(`warning: the verdict of a recorded call could depend on a masked value, through ${rule}.`);
  if (!flags.failOn) {
    say("this was only a report. Add --fail-on loosened to make it a gate.");
    return finish(problems);
  }
  const conclusions = conclusionsFor(flags.failOn, result);
  const failure =
    hasCalls && recorded.totals.changes === 0 && !hasPastCalls
      ? "the recordings hold no permission request"
      : conclusions.includes("yes")
        ? flags.failOn === "undenied"
          ? "a deny got weaker"
          : `something is ${flags.failOn}`
        : conclusions.includes("unknown")
          ? `it is unknown whether anything is ${flags.failOn}`
          : flags.sandbox && result.widenings.length > 0
            ? "the sandbox gets wider"
            : undefined;
  say(failure ? `failed: ${failure}.` : `passed: nothing is ${flags.failOn}.`);
  return finish(problems, failure ? EXIT.failed : EXIT.ok);
}

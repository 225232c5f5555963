import type { Policy } from "../../policy/rules.ts";
import { type Conclusion, diffPolicies, type PolicyDiff } from "../../proof/diff.ts";
import type { FailOn } from "../../replay/changes.ts";
import { diffMarkdown, diffText } from "../../report/diff.ts";
import { jsonReport } from "../../report/json.ts";
import { finish, maskerFor, requireRecordings } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";
import { loadPolicyAndWarn, placeFrom, replayFiles } from "../policies.ts";

interface Flags {
  base?: string[];
  failOn?: FailOn;
  sandbox?: boolean;
  format: "text" | "json" | "markdown";
  workspace?: string;
  home?: string;
  mask?: boolean;
}

function conclusionsFor(failOn: FailOn, diff: PolicyDiff): Conclusion[] {
  return failOn === "changed" ? [diff.loosened, diff.tightened] : [diff[failOn]];
}

export async function diff(oldFile: string, newFile: string, paths: string[], flags: Flags): Promise<number> {
  const { layers: base } = loadPolicyAndWarn(flags.base ?? []);
  const overBase = (file: string): Policy => ({ layers: [...base, ...loadPolicyAndWarn([file]).layers] });
  const [before, after] = [overBase(oldFile), overBase(newFile)];
  const replays = await replayFiles(paths.length > 0 ? requireRecordings(paths) : [], { keepCalls: true }, flags);
  const result = diffPolicies(before, after, placeFrom(flags), { replays, mask: maskerFor(flags)?.text });
  const recordedCalls = paths.length > 0 ? replays.flatMap(({ calls }) => calls).length : undefined;
  await print(
    flags.format === "json"
      ? jsonReport(result)
      : (flags.format === "markdown" ? diffMarkdown : diffText)(result, recordedCalls),
  );

  const problems = replays.flatMap((replay) => replay.problems);
  if (!flags.failOn) {
    say("this was only a report. Add --fail-on loosened to make it a gate.");
    return finish(problems);
  }
  const conclusions = conclusionsFor(flags.failOn, result);
  const failure =
    recordedCalls === 0
      ? "the recordings hold no permission request"
      : conclusions.includes("yes")
        ? `something is ${flags.failOn}`
        : conclusions.includes("unknown")
          ? `it is unknown whether anything is ${flags.failOn}`
          : flags.sandbox && result.widenings.length > 0
            ? "the sandbox gets wider"
            : undefined;
  say(failure ? `failed: ${failure}.` : `passed: nothing is ${flags.failOn}.`);
  return finish(problems, failure ? EXIT.failed : EXIT.ok);
}

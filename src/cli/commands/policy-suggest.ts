import { createEvidence } from "../../authoring/evidence.ts";
import { suggestRules } from "../../authoring/suggest.ts";
import { createFile } from "../../base/new-file.ts";
import { count } from "../../base/text.ts";
import { jsonReport } from "../../report/json.ts";
import { suggestJson, suggestText } from "../../report/suggest.ts";
import type { HistoryFlags } from "../history.ts";
import { finish } from "../inputs.ts";
import { print, say } from "../io.ts";
import { loadPolicyAndWarn } from "../policies.ts";
import { openSources } from "../sources.ts";

interface Flags extends HistoryFlags {
  policy?: string[];
  min: number;
  ran?: boolean;
  output?: string;
  format: "text" | "json";
}

export async function suggest(paths: string[], flags: Flags): Promise<number> {
  const { policy, min, ran, output, format } = flags;
  const base = policy ? loadPolicyAndWarn(policy) : { layers: [] };
  const evidence = createEvidence(base, ran);
  const { replays, problems } = openSources(paths, { digest: evidence.digest }, flags);
  for await (const replay of replays) evidence.add(replay);
  const result = suggestRules(evidence, base, min);
  const text = format === "json" ? jsonReport(suggestJson(result)) : suggestText(result, ran);
  if (output === undefined) await print(text);
  else createFile(output, text);
  const layering = policy ? " Give it as a second --policy, or merge it into the first." : "";
  say(
    result.prompts === 0
      ? "no person answered a request in these recordings, so there is nothing to go on."
      : `drafted ${count(result.suggestions.length, "rule")}.${layering}`,
  );
  if (result.leftOut)
    say(`left out the ${count(result.leftOut, "rarest rule")}. Run it again over this draft for more.`);
  if (evidence.unmarked.calls > 0)
    say(
      `${count(evidence.unmarked.calls, "call")} ran with no record of who approved. Add --ran to draft from those too.`,
    );
  return finish(problems);
}

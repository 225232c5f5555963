import { createEvidence } from "../../authoring/suggest/evidence.ts";
import { suggestRules } from "../../authoring/suggest/suggest.ts";
import { createFile } from "../../base/new-file.ts";
import { count } from "../../base/text.ts";
import { jsonReport } from "../../report/json.ts";
import { suggestJson, suggestText, trialSentence } from "../../report/suggest.ts";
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
  const layering = policy ? " Give it as a second --policy, so that the first one's denies hold." : "";
  if (result.prompts > 0)
    say(`drafted ${count(result.suggestions.length, "rule")}. ${trialSentence(result)}${layering}`);
  else
    say(
      ran
        ? "no call would prompt, so there is nothing to draft."
        : "no person answered a request in these sessions, so there is nothing to go on.",
    );
  if (evidence.unapproved > 0)
    say(`${count(evidence.unapproved, "call")} ran with no record of who approved. Add --ran to draft from those too.`);
  return finish(problems);
}

import { writeFileSync } from "node:fs";
import { suggestRules } from "../../authoring/suggest.ts";
import { withFile } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { jsonReport } from "../../report/json.ts";
import { suggestJson, suggestText } from "../../report/suggest.ts";
import { finish, requireRecordings } from "../inputs.ts";
import { print, say } from "../io.ts";
import { loadPolicyAndWarn, replayFiles } from "../policies.ts";

interface Flags {
  policy?: string[];
  min: number;
  output?: string;
  format: "text" | "json";
}

export async function suggest(paths: string[], { policy, min, output, format }: Flags): Promise<number> {
  const base = policy && loadPolicyAndWarn(policy);
  const replays = await replayFiles(requireRecordings(paths), { keepCalls: true }, {});
  const result = suggestRules(replays, base, min);
  const text = format === "json" ? jsonReport(suggestJson(result)) : suggestText(result);
  if (output === undefined) await print(text);
  else withFile(output, "write", () => writeFileSync(output, text, { flag: "wx" }));
  const layering = policy ? " Give it as a second --policy, or merge it into the first." : "";
  say(
    result.prompts === 0
      ? "no person answered a request in these recordings, so there is nothing to go on."
      : `drafted ${count(result.suggestions.length, "rule")}.${layering}`,
  );
  return finish(replays.flatMap(({ problems }) => problems));
}

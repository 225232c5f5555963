import { homedir } from "node:os";
import { promptTopics } from "../../authoring/suggest/topics.ts";
import { InputError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Gateway } from "../../decision/gateway/gateway.ts";
import { type FailOn, fails } from "../../replay/changes.ts";
import { createTally, type Topic, type Totals } from "../../replay/overview.ts";
import type { Replay } from "../../replay/results.ts";
import { jsonReport } from "../../report/json.ts";
import { replayJson } from "../../report/replay-json.ts";
import { finish } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";
import { loadPolicyAndWarn } from "../policies.ts";
import { openSources, type SourceFlags } from "../sources.ts";

interface Flags extends SourceFlags {
  policy?: string[];
  gateway?: boolean;
  unattended?: boolean;
  failOn?: FailOn;
  summary?: boolean;
  full?: boolean;
  format: "text" | "json" | "markdown";
}

/** With more calls than this, a report sums them up, unless told `--full`. */
const MOST_LISTED = 500;

/** Only requests are put to it: recorded output stays here. */
async function connect(unattended: boolean): Promise<Gateway> {
  const { createGateway, NO_CREDENTIAL } = await import("../../decision/gateway/client.ts");
  const { readGatewayConfig } = await import("../../decision/gateway/config.ts");
  const config = readGatewayConfig(process.env, homedir(), unattended);
  if (!config.credential) throw new InputError(`${NO_CREDENTIAL}.`);
  say(`sending the recorded requests to the gateway at ${config.host}`);
  return { checkTool: createGateway(config, { logsLapses: false }).checkTool };
}

/** Reads them all, and gives them back, one for each file, unless they hold more than `most` calls. */
async function upTo(most: number, pieces: AsyncIterable<Replay>): Promise<Replay[] | undefined> {
  const replays: Replay[] = [];
  let calls = 0;
  for await (const piece of pieces) {
    calls += piece.calls.length + piece.unasked.length;
    const last = replays.at(-1);
    if (calls > most) continue;
    if (piece.continues && last) {
      last.calls.push(...piece.calls);
      last.unasked.push(...piece.unasked);
    } else replays.push(piece);
  }
  return calls > most ? undefined : replays;
}

function gate(failOn: FailOn, failing: number, { requests, outages, ranDenied }: Totals): number {
  const hasFailed = failing + outages > 0 || requests === 0;
  if (requests === 0) say("failed: the recordings hold no permission request, so this gate checks nothing.");
  else say(`${hasFailed ? "failed" : "passed"}: ${count(failing, "call")} ${failOn}.`);
  if (ranDenied.unasked > 0)
    say(`the gate counts only requests, and so not the ${count(ranDenied.unasked, "denied call")} that ran with none.`);
  return hasFailed ? EXIT.failed : EXIT.ok;
}

export async function replay(paths: string[], flags: Flags): Promise<number> {
  const { failOn, format, summary, full, history, unattended = false } = flags;
  if (!flags.policy && !flags.gateway)
    throw new InputError("replay needs rules. Add --policy FILE; `acp-fx policy init` writes a first one.");
  const policy = flags.policy && loadPolicyAndWarn(flags.policy);
  const listsAll = full || (format === "json" && !summary);
  const gateway = flags.gateway ? await connect(unattended) : undefined;
  const sources = openSources(
    paths,
    { policy, unattended, gateway, digest: listsAll || !policy ? undefined : promptTopics(policy) },
    flags,
  );
  const tally = createTally();
  let failing = 0;

  async function* counted(): AsyncGenerator<Replay<Topic[]>> {
    for await (const piece of sources.replays) {
      tally.add(piece);
      if (failOn) failing += piece.calls.filter(({ decision }) => fails(failOn, decision)).length;
      yield piece;
    }
  }

  if (format === "json" && listsAll)
    for await (const text of replayJson(counted(), sources.problems)) await print(text);
  else {
    const replays = await upTo(full ? Number.POSITIVE_INFINITY : summary || history ? -1 : MOST_LISTED, counted());
    if (format === "json") await print(jsonReport({ ...tally.overview(), problems: sources.problems }));
    else if (replays) {
      const { replayMarkdown, replayText } = await import("../../report/replay.ts");
      for (const text of (format === "markdown" ? replayMarkdown : replayText)(replays, tally.totals))
        await print(text);
    } else {
      const { overviewMarkdown, overviewText } = await import("../../report/overview.ts");
      await print((format === "markdown" ? overviewMarkdown : overviewText)(tally.overview()));
    }
  }

  const { outages } = tally.totals;
  if (outages > 0) say(`the gateway gave no verdict for ${count(outages, "request")}`);
  if (failOn) return finish(sources.problems, gate(failOn, failing, tally.totals));
  say("this was only a report. Add --fail-on loosened to make it a gate.");
  return finish(sources.problems);
}

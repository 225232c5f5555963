import { homedir } from "node:os";
import { InputError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Gateway } from "../../decision/gateway/gateway.ts";
import { type FailOn, fails } from "../../replay/changes.ts";
import { summarise } from "../../replay/summary.ts";
import { jsonReport } from "../../report/json.ts";
import { finish, requireRecordings } from "../inputs.ts";
import { EXIT, print, say } from "../io.ts";
import { loadPolicyAndWarn, replayFiles } from "../policies.ts";

interface Flags {
  policy?: string[];
  gateway?: boolean;
  unattended?: boolean;
  failOn?: FailOn;
  format: "text" | "json" | "markdown";
  mask?: boolean;
}

/** Only requests are put to it: recorded output stays here. */
async function connect(unattended: boolean): Promise<Gateway> {
  const { createGateway, NO_CREDENTIAL } = await import("../../decision/gateway/client.ts");
  const { readGatewayConfig } = await import("../../decision/gateway/config.ts");
  const config = readGatewayConfig(process.env, homedir(), unattended);
  if (!config.credential) throw new InputError(`${NO_CREDENTIAL}.`);
  say(`sending the recorded requests to the gateway at ${config.host}`);
  return { checkTool: createGateway(config, { logsLapses: false }).checkTool };
}

export async function replay(paths: string[], flags: Flags): Promise<number> {
  const { failOn, format, unattended = false } = flags;
  if (!flags.policy && !flags.gateway)
    throw new InputError("replay needs rules. Add --policy FILE; `acp-fx policy init` writes a first one.");
  const policy = flags.policy && loadPolicyAndWarn(flags.policy);
  const files = requireRecordings(paths);
  const replays = await replayFiles(
    files,
    { policy, unattended, gateway: flags.gateway ? await connect(unattended) : undefined },
    flags,
  );
  const report = summarise(replays);
  if (format === "json") await print(jsonReport(report));
  else {
    const { replayMarkdown, replayText } = await import("../../report/replay.ts");
    await print((format === "markdown" ? replayMarkdown : replayText)(replays, report));
  }

  const outages = report.decisions.filter(({ gateway }) => gateway === "outage").length;
  if (outages > 0) say(`the gateway gave no verdict for ${count(outages, "request")}`);
  if (!failOn) {
    say("this was only a report. Add --fail-on loosened to make it a gate.");
    return finish(report.problems);
  }
  const failing = report.decisions.filter((decision) => fails(failOn, decision)).length;
  if (report.decisions.length === 0)
    say("failed: the recordings hold no permission request, so this gate checks nothing.");
  else say(`${failing + outages > 0 ? "failed" : "passed"}: ${count(failing, "call")} ${failOn}.`);
  return finish(report.problems, failing + outages > 0 || report.decisions.length === 0 ? EXIT.failed : EXIT.ok);
}

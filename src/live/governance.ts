// What a governing proxy loads, and what it says at the start. A plain tap never imports this.

import { lstatSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { describeBlindSpots } from "../agents/blind-spots.ts";
import type { Dialect } from "../agents/dialect.ts";
import { orNothing, skipping } from "../base/errors.ts";
import { createGateway, NO_CREDENTIAL } from "../decision/gateway/client.ts";
import { readGatewayConfig } from "../decision/gateway/config.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { createReviewer } from "../decision/reviewer/client.ts";
import { readReviewerConfig } from "../decision/reviewer/config.ts";
import type { Reviewer } from "../decision/reviewer/reviewer.ts";
import type { Governor } from "../governor/governor.ts";
import type { GovernorOptions } from "../governor/ports.ts";
import { normalisePlace } from "../model/place.ts";
import { type Context, locate } from "../plan/context.ts";
import { loadPolicyFiles } from "../policy/load.ts";
import { createMasker, type Masker, maskData } from "../secrets/masker.ts";
import { type Admission, createAdmission } from "./admission.ts";
import type { AgentLaunch } from "./agent-environment.ts";
import { overseeFake, startsFake } from "./fake-link.ts";
import { createPrivateFolder } from "./hook-socket.ts";
import { type LiveOversight, setUpOversight } from "./oversight.ts";
import { watchFiles } from "./policy-watch.ts";
import type { SessionList } from "./proxy-sessions.ts";
import { listSessions, SESSIONS_VARIABLE } from "./proxy-sessions.ts";
import type { ProxyFlags } from "./run.ts";

export interface Governance {
  options: Pick<GovernorOptions, "policy" | "policyHash" | "gateway" | "changedPolicyFile" | "readText">;
  credential?: string;
  /** `catchUp` shows the masker every frame so far, in which a secret may have been named. */
  reviewerWith(masker: Masker | undefined, catchUp: () => void): Reviewer | undefined;
  /** Absent where the agent is to be left as it is. */
  oversight?: LiveOversight;
  admission?: Admission;
  /** For an installed hook, which leaves the logging of these sessions to the proxy. */
  sessions?: SessionList;
  /** One line that says what governs. */
  summary: string;
  onStart(governor: Governor, say: (message: string) => void): void;
  onAgent(governor: Governor, dialect: Dialect): void;
}

const LARGEST_DIFFED_BYTES = 2 ** 20;

/** No link is followed, since it may lead to a file that the policy keeps secret. */
function readText(path: string): string | undefined {
  const stats = orNothing(() => lstatSync(path));
  return stats?.isFile() && stats.size <= LARGEST_DIFFED_BYTES
    ? orNothing(() => readFileSync(path, "utf8"))
    : undefined;
}

export function setUpGovernance(
  flags: ProxyFlags,
  context: Context,
  launch: AgentLaunch,
  auditFile: string,
): Governance {
  const changedPolicyFile = watchFiles(flags.policy ?? []);
  const policy = flags.policy && loadPolicyFiles(flags.policy);
  const config = flags.gateway ? readGatewayConfig(process.env, context.home, flags.unattended ?? false) : undefined;
  const reviewer = flags.reviewer === undefined ? undefined : readReviewerConfig(flags, process.env);
  const place = normalisePlace(context);
  const sources = [
    policy ? `policy ${flags.policy?.join(" + ")} (sha256 ${policy.hash})` : [],
    config ? `the gateway at ${config.host}` : [],
  ].flat();
  const reviewed = reviewer ? `, with ${reviewer.model} at ${reviewer.host} as reviewer` : "";
  const manner = flags.shadow ? " in shadow: the person gives every answer" : flags.unattended ? ", unattended" : "";
  const isFake = startsFake(launch);
  const prepares = !isFake && !flags.shadow && !flags.keepMode;
  const ownOversight = prepares ? setUpOversight(launch, context.home, flags.agent, policy) : undefined;
  const oversight = isFake ? overseeFake(launch) : ownOversight;
  const admission = prepares ? policy && createAdmission(policy, launch, context, flags.agent) : undefined;
  const folder =
    oversight?.privateFolder ??
    skipping(
      () => dirname(createPrivateFolder().socketPath),
      () => {},
    );
  const sessions = folder === undefined ? undefined : listSessions(folder, auditFile);
  if (sessions) (oversight?.launch ?? launch).environment[SESSIONS_VARIABLE] = sessions.file;

  return {
    sessions,
    oversight,
    admission,
    options: {
      policy,
      policyHash: policy?.hash,
      gateway: config && createGateway(config),
      changedPolicyFile,
      readText,
    },
    credential: config?.credential,
    reviewerWith(masker, catchUp) {
      if (!reviewer) return undefined;
      // `--no-mask` is for files on this machine.
      const forModel = masker ?? createMasker({ environment: process.env });
      return createReviewer(reviewer, (value) => {
        catchUp();
        return maskData(value, forModel);
      });
    },
    summary: `governed by ${sources.join(" and ")}${reviewed}${manner}`,
    onStart(governor, say) {
      for (const { file, line, message } of policy?.layers.flatMap(({ warnings }) => warnings) ?? [])
        say(`acp-fx: warning: ${file}:${line}: ${message}`);
      for (const file of flags.policy ?? []) {
        const isInside = locate(resolve(file), { ...context, ...place }).some(
          ({ subject }) => !subject.startsWith("/"),
        );
        if (isInside)
          say(
            `acp-fx: warning: ${file} lies inside the workspace, where a branch could change it. Keep the copy that governs outside.`,
          );
      }
      if (config?.credential && config.isUnexpectedHost)
        governor.announce(
          `${PREFIXES.plain} Your gateway key goes to ${config.host}, which is not the Agentic Control Plane's. If you host the gateway there, set ACP_SELF_HOST=1`,
        );
      if (config && !config.credential) governor.announce(`${PREFIXES.ungoverned}: ${NO_CREDENTIAL}`);
    },
    onAgent(governor, dialect) {
      admission?.onAgent(dialect);
      const whyUngoverned = launch.ungoverned.get(dialect.id);
      if (whyUngoverned) governor.announce(`${PREFIXES.ungoverned}: ${whyUngoverned}`);
      const note = oversight?.onAgent(dialect) ? undefined : describeBlindSpots(policy, dialect, place, context.home);
      if (note) governor.announce(`${PREFIXES.plain} ${note}`);
    },
  };
}

// The parts of one governor, which each guard is handed.

import type { OpenRequests } from "../acp/pairing.ts";
import { createOpenRequests } from "../acp/pairing.ts";
import { enforces, governs } from "../decision/decide.ts";
import type { Connection, Peers } from "./connection.ts";
import { createConnection, REMEMBERED } from "./connection.ts";
import type { CarryOut } from "./effects.ts";
import { ModeGuard } from "./modes.ts";
import type { Notices } from "./notices.ts";
import { createNotices } from "./notices.ts";
import type { OutputFilter } from "./output-filter.ts";
import { createOutputFilter } from "./output-filter.ts";
import type { Overseer } from "./oversight.ts";
import { createOverseer } from "./oversight.ts";
import type { Planner } from "./planner.ts";
import { createPlanner } from "./planner.ts";
import type { GovernorOptions, Ports } from "./ports.ts";
import { Questions } from "./questions.ts";
import type { ReportedCalls } from "./reported-calls.ts";
import { createReportedCalls } from "./reported-calls.ts";
import type { SandboxGuard } from "./sandbox.ts";
import { createSandboxGuard } from "./sandbox.ts";
import type { ShellDirectories } from "./shell-directory.ts";
import { createShellDirectories } from "./shell-directory.ts";

export interface Guards {
  options: GovernorOptions;
  connection: Connection;
  peers: Peers;
  planner: Planner;
  shells: ShellDirectories;
  questions: Questions;
  overseer: Overseer;
  reportedCalls: ReportedCalls;
  /** The requests that the agent has had our answer to, and so must not hear the editor's. */
  answered: OpenRequests<true>;
  notices: Notices;
  modes?: ModeGuard;
  sandbox?: SandboxGuard;
  output?: OutputFilter;
}

export function createGuards(options: GovernorOptions, audit: Ports["audit"], carryOut: CarryOut): Guards {
  const connection = createConnection();
  const { peers } = connection;
  const planner = createPlanner(options, peers);
  const overseer = createOverseer(peers);
  const checkOutput = enforces(options) ? options.gateway?.checkOutput : undefined;
  return {
    options,
    connection,
    peers,
    planner,
    overseer,
    shells: createShellDirectories(peers, planner),
    questions: new Questions(options, audit, carryOut),
    reportedCalls: createReportedCalls(peers, overseer.prepared, options.policy),
    answered: createOpenRequests(REMEMBERED),
    notices: createNotices(options, peers),
    modes: governs(options) ? new ModeGuard(options, peers, overseer, carryOut) : undefined,
    sandbox: options.sandbox && createSandboxGuard(options.sandbox, planner),
    output: checkOutput && createOutputFilter(checkOutput, peers, planner, carryOut),
  };
}

import type { Launch, LaunchFlags } from "../agents/dialect.ts";
import { AGENTS } from "../agents/registry.ts";
import { CREDENTIAL_VARIABLES } from "../decision/gateway/config.ts";
import { REVIEWER_KEY_VARIABLE } from "../decision/reviewer/config.ts";

const OUR_KEYS = [...CREDENTIAL_VARIABLES, REVIEWER_KEY_VARIABLE];

export interface AgentLaunch extends Launch {
  /** What was changed, for stderr. */
  notes: string[];
  /** What was changed for one agent, by its id, to be said once it has named itself. */
  notesByAgent: Map<string, string>;
  /** The agents that would not ask if started like this, and why. */
  ungoverned: Map<string, string>;
}

export function prepareLaunch(argv: string[], inherited: NodeJS.ProcessEnv, flags: LaunchFlags): AgentLaunch {
  const environment = Object.fromEntries(Object.entries(inherited).filter(([name]) => !OUR_KEYS.includes(name)));
  const launch: AgentLaunch = { argv, environment, notes: [], notesByAgent: new Map(), ungoverned: new Map() };
  for (const dialect of AGENTS) {
    const prepared = dialect.prepareLaunch?.(launch, flags);
    if (!prepared) continue;
    launch.argv = prepared.argv;
    launch.environment = prepared.environment;
    if (prepared.note) launch.notes.push(prepared.note);
    if (prepared.noteIfStarted) launch.notesByAgent.set(dialect.id, prepared.noteIfStarted);
    if (prepared.whyUngoverned) launch.ungoverned.set(dialect.id, prepared.whyUngoverned);
  }
  return launch;
}

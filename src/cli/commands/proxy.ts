import { InputError } from "../../base/errors.ts";
import { type ProxyFlags, runProxy } from "../../live/run.ts";
import { keepHeapSmall } from "../memory.ts";

function check(agent: string[], flags: ProxyFlags): void {
  if (!agent[0]) throw new InputError("no agent to start. Put its command after --, as in `acp-fx record -- fx acp`.");
  if (flags.shadow && flags.unattended)
    throw new InputError("--shadow leaves every answer to the person, and --unattended says there is none. Drop one.");
  const isSandboxed = flags.sandbox === "os" || flags.sandbox === "auto";
  if (isSandboxed && !flags.policy)
    throw new InputError("--sandbox is made from a policy's rules for files. Add --policy FILE.");
  if (isSandboxed && flags.shadow) throw new InputError("--shadow stops nothing, and --sandbox does. Drop one.");
  const idle = (["shadow", "unattended", "audit"] as const).find(
    (flag) => flags[flag] && !flags.policy && !flags.gateway,
  );
  if (idle) throw new InputError(`--${idle} needs something to govern by. Add --policy FILE or --gateway.`);
  if (flags.reviewer === undefined && (flags.reviewerModel ?? flags.reviewerTimeout) !== undefined)
    throw new InputError("there is no reviewer to use. Add --reviewer URL.");
  if (flags.reviewer !== undefined && !flags.policy)
    throw new InputError("--reviewer sees only what a policy leaves undecided. Add --policy FILE.");
}

function start(agent: string[], flags: ProxyFlags, recording?: { output?: string }): Promise<number> {
  check(agent, flags);
  // Once it is running, so that start-up does not pay for it.
  setTimeout(keepHeapSmall, 500).unref();
  return runProxy(agent, flags, recording);
}

export function record(agent: string[], flags: ProxyFlags & { output?: string }): Promise<number> {
  return start(agent, flags, { output: flags.output });
}

export function govern(agent: string[], given: ProxyFlags): Promise<number> {
  return start(agent, { ...given, gateway: given.gateway || !given.policy });
}

// What several commands' declarations share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { FAIL_ON } from "../../replay/changes.ts";
import { collect } from "../proxy-flags.ts";

type Handler = (...args: never[]) => number | Promise<number>;

export const policyFlag = (help = "the rules; repeat it to layer files"): Option =>
  new Option("--policy <file>", help).argParser(collect);
export const formatFlag = (...more: string[]): Option =>
  new Option("--format <format>", "the report's form").choices(["text", "json", ...more]).default("text");
export const failOnFlag = (): Option =>
  new Option("--fail-on <change>", "exit 1 on such a change; undenied is a deny that got weaker").choices(FAIL_ON);
export const noMaskFlag = (): Option => new Option("--no-mask", "leave secrets as they are");

export function withHistoryFlags(command: Command): Command {
  return command
    .option("--history", "read the agents' own transcripts of this repository")
    .option("--all", "with --history: of every folder")
    .option("--agent <name>", "with --history: only this agent's; repeatable", collect)
    .option("--since <time>", "an age such as 7d, or a UTC date or time");
}

export function numberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text.replace(/[%x]$/, ""));
    if (text.trim() === "" || !(value >= least && value <= most))
      throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
    return value;
  };
}

/** A command's code is loaded only when it runs. */
export function run(load: () => Promise<Handler>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load())(...(args.slice(0, -1) as never[]));
  };
}

import { Argument, type Command, Option } from "commander";
import { AGENTS } from "../../agents/registry.ts";
import { collect } from "../proxy-flags.ts";
import { formatFlag, policyFlag, run } from "./flags.ts";

export function addAgentCommands(program: Command): void {
  const agent = (): Argument =>
    new Argument("<agent>", AGENTS.flatMap(({ id, installer }) => (installer ? id : [])).join(", "));
  const dryRunFlag = (): Option => new Option("--dry-run", "only show the changes");
  program
    .command("doctor")
    .description("say, for each agent on this machine, which rules hold, which cannot, and what a sandbox would hide")
    .option("--policy <file>", "the rules; repeat it to layer files (default: those of an installed hook)", collect)
    .option("--agent <name>", "only this one, even if it is not found; repeatable", collect)
    .option("--workspace <dir>", "the project whose settings count (default: here)")
    .option("--live", "start each agent against a scripted model, and see whether a deny holds")
    .option("--check", "exit with 1 unless every rule holds")
    .option("--since <time>", "check the calls since an age such as 7d, or a UTC date or time (default: the install)")
    .option("--audit <file>", "another audit log to look for those calls in; repeatable", collect)
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/doctor.ts")).doctor));
  program
    .command("install")
    .description("govern an agent in a terminal: put the hook, or else the rules, in its settings")
    .addArgument(agent())
    .addOption(policyFlag().makeOptionMandatory())
    .option("--managed", "for every user, where no project can turn it off; --dry-run then prints the whole files")
    .option("--shadow", "have the hook log verdicts, and change nothing")
    .option("--audit <file>", "the hook's audit log (default: the one that governing writes)")
    .addOption(dryRunFlag())
    .action(run(async () => (await import("../commands/install.ts")).install));
  program
    .command("uninstall")
    .description("take out what `install` put in")
    .addArgument(agent())
    .option("--managed", "from the machine's managed settings")
    .addOption(dryRunFlag())
    .action(run(async () => (await import("../commands/install.ts")).uninstall));
  // Only for the help: the hook itself is started before this is loaded.
  program
    .command("hook")
    .description("judge one call for an agent's hook: its JSON on stdin, the reply on stdout")
    .argument("<agent>", AGENTS.flatMap(({ id, hook }) => (hook ? id : [])).join(", "))
    .addOption(policyFlag())
    .option("--shadow", "log the verdict, and change nothing")
    .option("--audit <file>", "the audit log (default: the one that governing writes)")
    .option("--workspace <dir>", "where rules for paths start (default: where the agent was started)");
}

import { Argument, type Command } from "commander";
import { collect } from "../proxy-flags.ts";
import { formatFlag, numberFrom, policyFlag, run, withHistoryFlags } from "./flags.ts";

export function addPolicyCommands(policy: Command): void {
  policy
    .command("init")
    .description("write a starter policy and a scenario that tests it")
    .argument("[target]", "a .json file, or a folder for rules.json (default: here)")
    .option("--strict", "ask about whatever no rule names, and deny pushing, publishing and sudo")
    .action(run(async () => (await import("../commands/policy-init.ts")).init));
  policy
    .command("import")
    .description("print a policy made from agents' own rules; the strictest file wins")
    .argument("<file...>", "settings.json, opencode.json, *.rules or a policy's *.toml")
    .option("--from <agent>", "whose files they are (default: told from each file)")
    .option("--main-only", "leave out rules for other modes and subagents, which otherwise always hold")
    .action(run(async () => (await import("../commands/policy-import.ts")).importRules));
  policy
    .command("lint")
    .description("find dead, misspelt and risky rules; exit 1 on a dead one")
    .argument("<file...>", "policies, each checked alone")
    .option("--base <file>", "check each as a layer over this one; repeatable", collect)
    .option("--agent <name>", "whose habits to check against; repeatable (default: fx, if you have it)", collect)
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/policy-lint.ts")).lint));
  withHistoryFlags(policy.command("suggest"))
    .description("print a policy drafted from what people answered")
    .argument("[recording...]", "recordings, transcripts, audit logs, or folders (default: where `record` puts them)")
    .addOption(policyFlag("suggest only what these rules leave open"))
    .option("--min <answers>", "the evidence that a rule needs", numberFrom(1, 1e6), 1)
    .option("--ran", "also count calls that ran with no word of a person's approval")
    .option("-o, --output <file>", "write to a new file")
    .addOption(formatFlag())
    .action(run(async () => (await import("../commands/policy-suggest.ts")).suggest));
  policy
    .command("remember")
    .description("keep an exact rule for one call, and print its id; nothing is run")
    .addArgument(new Argument("<action>", "the verdict").choices(["allow", "deny"]))
    .argument("<tool>", "a category or a tool: bash, write_file, mcp_tickets_close…")
    .argument("<arguments-json>", `as in '{"command": "npm install"}'`)
    .requiredOption("--policy <file>", "the file to change")
    .option("--cwd <dir>", "where the command runs (default: the workspace)")
    .action(run(async () => (await import("../commands/policy-exact.ts")).remember));
  policy
    .command("revoke")
    .description("remove an exact rule")
    .argument("<id>", "as `remember` printed it")
    .requiredOption("--policy <file>", "the file to change")
    .action(run(async () => (await import("../commands/policy-exact.ts")).revoke));
}

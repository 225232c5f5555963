// Every command's flags and help. A command's code is loaded only when it runs.
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { INTEGRATIONS } from "../agents/integrations.ts";
import { InputError } from "../base/errors.ts";
import { packageVersion } from "../base/own-files.ts";
import { VERDICTS } from "../model/verdict.ts";
import { FAIL_ON } from "../replay/changes.ts";
import { say } from "./io.ts";
import { addGovernFlags, addRecordFlags, collect } from "./proxy-flags.ts";

type Handler = (...args: never[]) => number | Promise<number>;

const policyFlag = (help = "the rules; repeat it to layer files"): Option =>
  new Option("--policy <file>", help).argParser(collect);
const formatFlag = (...more: string[]): Option =>
  new Option("--format <format>", "the report's form").choices(["text", "json", ...more]).default("text");
const failOnFlag = (): Option =>
  new Option("--fail-on <change>", "exit 1 on such a change; undenied is a deny that got weaker").choices(FAIL_ON);
const noMaskFlag = (): Option => new Option("--no-mask", "leave secrets as they are");

function numberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text.replace(/[%x]$/, ""));
    if (text.trim() === "" || !(value >= least && value <= most))
      throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
    return value;
  };
}

function run(load: () => Promise<Handler>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load())(...(args.slice(0, -1) as never[]));
  };
}

function addTestingCommands(program: Command): void {
  program
    .command("replay")
    .description("judge every recorded request by a policy; nothing is run")
    .argument("[recording...]", "files or folders (default: where `record` puts them)")
    .addOption(policyFlag())
    .option("--gateway", "also send the requests to the gateway")
    .option("--unattended", "count `ask` as rejected")
    .addOption(failOnFlag())
    .addOption(formatFlag("markdown"))
    .addOption(noMaskFlag())
    .action(run(async () => (await import("./commands/replay.ts")).replay));
  program
    .command("test")
    .description("check scenarios' verdicts: the CI gate")
    .argument("[scenario...]", "files, or folders of *.scenario.json (default: scenarios/)")
    .option("--update", "accept the recordings' new verdicts; an `expect` is never changed")
    .option("--coverage", "show which rules could be deleted or flipped unnoticed")
    .option("--min-coverage <percent>", "fail under this coverage", numberFrom(0, 100))
    .option("--shard <i/n>", "run the i-th of n shares of the scenarios")
    .addOption(formatFlag("markdown", "junit"))
    .action(run(async () => (await import("./commands/test.ts")).test));
  program
    .command("diff")
    .description("show what a policy change loosens, or prove that it loosens nothing")
    .argument("<old>", "a policy file or a pipe")
    .argument("<new>", "a policy file or a pipe")
    .argument("[recording...]", "also list these calls' changed verdicts")
    .option("--base <file>", "layer both files over this one; repeatable", collect)
    .addOption(failOnFlag())
    .option("--workspace <dir>", "where paths resolve (default: here)")
    .option("--home <dir>", "what ~ means (default: your home folder)")
    .addOption(formatFlag("markdown"))
    .addOption(noMaskFlag())
    .action(run(async () => (await import("./commands/diff.ts")).diff));
  program
    .command("explain")
    .description("show a command's or a path's parts, and the rule behind each")
    .argument("<subject>", "a quoted shell line, a path, a URL, or `from -> to`")
    .addOption(policyFlag().makeOptionMandatory())
    .option("--as <category>", "what the subject is: edit, read, web_fetch…", "bash")
    .option("--cwd <dir>", "where the command runs (default: the workspace)")
    .option("--workspace <dir>", "where paths resolve (default: here)")
    .option("--home <dir>", "what ~ means (default: your home folder)")
    .addOption(formatFlag())
    .addOption(noMaskFlag())
    .action(run(async () => (await import("./commands/explain.ts")).explain));
}

function addPolicyCommands(policy: Command): void {
  policy
    .command("init")
    .description("write a starter policy and a scenario that tests it")
    .argument("[target]", "a .json file, or a folder for rules.json (default: here)")
    .action(run(async () => (await import("./commands/policy-init.ts")).init));
  policy
    .command("lint")
    .description("find dead, misspelt and risky rules; exit 1 on a dead one")
    .argument("<file...>", "policies, each checked alone")
    .option("--base <file>", "check each as a layer over this one; repeatable", collect)
    .option("--agent <name>", "whose habits to check against; repeatable (default: fx)", collect)
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/policy-lint.ts")).lint));
  policy
    .command("suggest")
    .description("print a policy drafted from what people answered")
    .argument("[recording...]", "files or folders (default: where `record` puts them)")
    .addOption(policyFlag("suggest only what these rules leave open"))
    .option("--min <answers>", "the evidence that a rule needs", numberFrom(1, 1e6), 1)
    .option("-o, --output <file>", "write to a new file")
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/policy-suggest.ts")).suggest));
  policy
    .command("remember")
    .description("keep an exact rule for one call, and print its id; nothing is run")
    .addArgument(new Argument("<action>", "the verdict").choices(["allow", "deny"]))
    .argument("<tool>", "a category or a tool: bash, write_file, mcp_tickets_close…")
    .argument("<arguments-json>", `as in '{"command": "npm install"}'`)
    .requiredOption("--policy <file>", "the file to change")
    .option("--cwd <dir>", "where the command runs (default: the workspace)")
    .action(run(async () => (await import("./commands/policy-exact.ts")).remember));
  policy
    .command("revoke")
    .description("remove an exact rule")
    .argument("<id>", "as `remember` printed it")
    .requiredOption("--policy <file>", "the file to change")
    .action(run(async () => (await import("./commands/policy-exact.ts")).revoke));
}

function addAgentCommands(program: Command): void {
  const agent = (): Argument =>
    new Argument("<agent>", INTEGRATIONS.flatMap(({ dialect, installer }) => (installer ? dialect.id : [])).join(", "));
  const dryRunFlag = (): Option => new Option("--dry-run", "only show the changes");
  program
    .command("doctor")
    .description("say, for each agent on this machine, which rules hold, which cannot, and the mend")
    .addOption(policyFlag().makeOptionMandatory())
    .option("--agent <name>", "only this one, even if it is not found; repeatable", collect)
    .option("--workspace <dir>", "the project whose settings count (default: here)")
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/doctor.ts")).doctor));
  program
    .command("install")
    .description("govern an agent in a terminal: put the hook, or else the rules, in its settings")
    .addArgument(agent())
    .addOption(policyFlag().makeOptionMandatory())
    .option("--shadow", "have the hook log verdicts, and change nothing")
    .option("--audit <file>", "the hook's audit log (default: the one that governing writes)")
    .addOption(dryRunFlag())
    .action(run(async () => (await import("./commands/install.ts")).install));
  program
    .command("uninstall")
    .description("take out what `install` put in")
    .addArgument(agent())
    .addOption(dryRunFlag())
    .action(run(async () => (await import("./commands/install.ts")).uninstall));
  // Only for the help: the hook itself is started before this is loaded.
  program
    .command("hook")
    .description("judge one call for an agent's hook: its JSON on stdin, the reply on stdout")
    .argument("<agent>", INTEGRATIONS.flatMap(({ dialect, hook }) => (hook ? dialect.id : [])).join(", "))
    .addOption(policyFlag())
    .option("--shadow", "log the verdict, and change nothing")
    .option("--audit <file>", "the audit log (default: the one that governing writes)")
    .option("--workspace <dir>", "where rules for paths start (default: where the agent was started)");
}

function addReadingCommands(program: Command): void {
  program
    .command("list")
    .description("show recordings at a glance")
    .argument("[recording...]", "files or folders (default: where `record` puts them)")
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/list.ts")).list));
  program
    .command("show")
    .description("read a session as a conversation, as raw frames or as a page")
    .argument("<recording>", "a session file")
    .addOption(policyFlag("add each call's verdict and rule"))
    .option("--html <file>", "write one self-contained page")
    .option("--full", "do not shorten output and diffs")
    .option("--frames", "print raw frames; each filter below implies it")
    .addOption(
      new Option("--from <side>", "only frames from this side").choices(["client", "agent", "proxy", "stderr", "hook"]),
    )
    .option("--method <text>", "only frames whose method holds this text")
    .option("--grep <text>", "only frames that hold this text")
    .addOption(formatFlag())
    .addOption(noMaskFlag())
    .action(run(async () => (await import("./commands/show.ts")).show));
  program
    .command("audit")
    .description("filter and sum up the audit log")
    .argument("[log]", "the file (default: the one that governing writes)")
    .option("--audit <file>", "the same, as the proxy takes it")
    .option("--since <time>", "an age such as 7d, or a UTC date or time")
    .option("--until <time>", "likewise")
    .addOption(new Option("--verdict <verdict>", "only decisions with this verdict").choices(VERDICTS))
    .option("--session <id>", "only this session; the start of its id is enough")
    .option("--summary", "print only the totals")
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/audit.ts")).audit));
  program
    .command("fake")
    .description("be the recorded agent, on stdio, for a real client")
    .argument("<recording>", "a session file")
    .option("--speed <n>", "1 is the recorded pace (default: no pauses)", numberFrom(0.01, 1e6))
    .option("--editor-requests", "also send the recorded fs/* and terminal/* requests, which an editor carries out")
    .action(run(async () => (await import("./commands/fake.ts")).fake));
}

function addFileCommands(program: Command): void {
  program
    .command("import")
    .description("make a recording from a capture, or an acpx, Zed, acp-devtools or JetBrains log")
    .argument("<file>", "the log; its format is told by its content")
    .requiredOption("-o, --output <file>", "the new recording")
    .option("--workspace <dir>", "where paths resolve (default: the session's cwd)")
    .option("--home <dir>", "what ~ means (default: guessed from the workspace)")
    .addOption(noMaskFlag())
    .action(run(async () => (await import("./commands/import.ts")).importCommand));
  program
    .command("export")
    .description("print a recording's frames as JSON lines")
    .argument("<recording>", "a session file")
    .option("--with-proxy", "include the frames that the proxy itself sent")
    .action(run(async () => (await import("./commands/export.ts")).exportCommand));
  program
    .command("mask")
    .description("copy a recording with its secrets masked")
    .argument("<recording>", "a session file")
    .requiredOption("-o, --output <file>", "the new recording")
    .option("--pattern <regex>", "also mask this, or its first group; repeatable", collect)
    .option("--calls-only", "drop prompts, file contents and output")
    .action(run(async () => (await import("./commands/mask.ts")).mask));
  program
    .command("prune")
    .description("remove old recordings")
    .argument("[recording...]", "files or folders (default: where `record` puts them)")
    .requiredOption("--older-than <age>", "time since the last write: 12h, 30d, 8w…")
    .option("--dry-run", "only list them")
    .addOption(formatFlag())
    .action(run(async () => (await import("./commands/prune.ts")).prune));
}

const EXAMPLES = `
Examples:
  acp-fx record -- fx acp                    record a session
  acp-fx replay --policy rules.json          try rules on what was recorded
  acp-fx --policy rules.json -- fx acp       govern live, without recording
  acp-fx -- fx acp                           govern by the gateway
  acp-fx doctor --policy rules.json          see which rules hold for the agents here

Exit codes: 0 fine, 1 a check failed, 2 bad usage or bad input. A proxy exits with its agent's code.`;

/** Whatever parses as a proxy's command line has been started before this runs, so here that is only ever a mistake. */
export async function runProgram(args: string[]): Promise<void> {
  const program = new Command("acp-fx")
    .description("Record an agent's sessions, test permission rules on them, and enforce the rules live.")
    .usage("<command> [options]\n       acp-fx [options] -- <agent...>")
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (text) =>
        say(
          `${text
            .replace(/^error: /, "")
            .trim()
            .replaceAll("\n", " ")} (see --help)`,
        ),
    })
    .addHelpText("after", EXAMPLES);
  addGovernFlags(program);
  addRecordFlags(
    program
      .command("record")
      .description("tap a session into a file; with --policy or --gateway, govern it too")
      .usage("[options] -- <agent...>"),
  )
    .allowExcessArguments()
    .action(() => {
      throw new InputError("put the agent's command after --, as in `acp-fx record -- fx acp`.");
    });
  addTestingCommands(program);
  const policy = program
    .command("policy")
    .description("write and keep a policy: init, lint, suggest, remember, revoke");
  addPolicyCommands(policy);
  addAgentCommands(program);
  addReadingCommands(program);
  addFileCommands(program);
  // Flags before a command would be taken for the proxy's, and dropped.
  program.hook("preSubcommand", (_, command) => {
    if (args[0]?.startsWith("-"))
      throw new InputError(`put the options after the command, as in \`acp-fx ${command.name()} ${args[0]} …\`.`);
  });
  const isIn = (parent: Command): boolean => parent.commands.some((command) => command.name() === args[0]);
  if (isIn(policy) && !isIn(program))
    throw new InputError(`unknown command '${args[0]}'. Did you mean \`acp-fx policy ${args[0]}\`?`);
  await program.parseAsync(args, { from: "user" });
}

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Agent, FileChange, Gap, Installer, Machine, Setup } from "../../agents/agent.ts";
import { requireAgent } from "../../agents/registry.ts";
import { InputError, skipping } from "../../base/errors.ts";
import { checkIsNoInput, checkOutput } from "../../base/output-check.ts";
import type { Policy } from "../../policy/rules.ts";
import { changesText, filesText } from "../../report/setup.ts";
import { isSecretValue } from "../../secrets/values.ts";
import { makeChanges, planChanges } from "../../setup/changes.ts";
import { lastingCommand, warningsOfAccess, warningsOfRepositories } from "../../setup/placement.ts";
import { EXIT, print, printMasker, say } from "../io.ts";
import { loadPolicyAndWarn, placeFrom } from "../policies.ts";

interface UninstallFlags {
  managed?: boolean;
  dryRun?: boolean;
}

interface InstallFlags extends UninstallFlags {
  policy: string[];
  shadow?: boolean;
  audit?: string;
}

export const thisMachine = (): Machine => ({ home: homedir(), environment: process.env });

async function installerOf({ name, installer }: Agent): Promise<Installer> {
  if (!installer) throw new InputError(`acp-fx has no hook for ${name}. Use it in an editor, behind the proxy.`);
  return (await installer()).installer;
}

function setupFor({ name }: Agent, installer: Installer, isManaged?: boolean): Setup {
  const setup = isManaged ? installer.managed : installer;
  if (!setup) throw new InputError(`${name} has no managed settings. Drop --managed, and install it for each user.`);
  return setup;
}

/** The diff shows a few lines of a file, without the names above them. In settings, any key may be a credential. */
function learnSecretsIn(settings: string): void {
  printMasker().learnFrom(settings);
  for (const [, value = ""] of settings.matchAll(/["']([^\s"']+)["']/g))
    if (isSecretValue("", "possible", value)) printMasker().whole(value);
}

async function change(
  wanted: FileChange[],
  { dryRun, managed }: UninstallFlags,
  said: { done: string; idle: string; notes?: string[] },
): Promise<number> {
  const changes = planChanges(wanted);
  if (!dryRun) makeChanges(changes, managed);
  for (const { before = "" } of changes) learnSecretsIn(before);
  const outcome =
    changes.length === 0
      ? said.idle
      : dryRun
        ? "Nothing was written. Run it without --dry-run to make these changes."
        : said.done;
  await print(changesText(changes, [outcome, ...(said.notes ?? [])]));
  return EXIT.ok;
}

function checkFlags({ name, hook }: Agent, { policy: files, shadow, audit, managed }: InstallFlags): void {
  if (hook && process.platform === "win32")
    throw new InputError(
      "the hook's command is written for a POSIX shell, so it cannot be installed on Windows. Use WSL.",
    );
  if (!hook && (shadow || audit))
    throw new InputError(`${name} gets rules, and no hook that could log. Drop --${shadow ? "shadow" : "audit"}.`);
  const pipe = hook && files.find((file) => !statSync(file).isFile());
  if (pipe)
    throw new InputError(
      `${pipe}: the hook reads its rules at every call, so they must be in a file. Save them in one.`,
    );
  if (audit) checkOutput(audit, "an audit log", files);
  if (audit && managed)
    say(`warning: every user's hook will write to ${audit}. For one who cannot, no call is allowed automatically.`);
}

/** An install that some setting keeps from working must not pass for one that works. */
function warnOfSwitches(installer: Installer, policy: Policy): void {
  const inspect = (): Gap[] => installer.inspect(thisMachine(), placeFrom({}), policy).gaps;
  const gaps = skipping(inspect, ({ message }) => say(`warning: ${message}`)) ?? [];
  for (const { where, categories, problem, mend } of gaps)
    if (categories === "all" && where !== "editor") say(`warning: ${problem}. To mend: ${mend}.`);
}

export async function install(typed: string, flags: InstallFlags): Promise<number> {
  const { shadow, audit, managed, dryRun } = flags;
  const agent = requireAgent(typed);
  const { id, name, hook } = agent;
  const installer = await installerOf(agent);
  const setup = setupFor(agent, installer, managed);
  const policy = loadPolicyAndWarn(flags.policy);
  checkFlags(agent, flags);
  const [program, files] = [lastingCommand(), flags.policy.map((file) => resolve(file))];
  const hookCommand = [
    ...[...program, "hook", id],
    ...files.flatMap((file) => ["--policy", file]),
    ...(audit ? ["--audit", resolve(audit)] : []),
    ...(shadow ? ["--shadow"] : []),
  ];
  const { changes, notes } = setup.install(thisMachine(), hookCommand, policy);
  for (const { file } of changes) checkIsNoInput(file, files);
  const warnings = [hook ? warningsOfRepositories(files) : [], managed ? warningsOfAccess([...program, ...files]) : []];
  for (const warning of warnings.flat()) say(`warning: ${warning}`);
  if (managed && dryRun) {
    // From the rest of each file, since what is ours must be printed whole.
    for (const { text = "" } of setup.uninstall(thisMachine())) learnSecretsIn(text);
    await print(filesText(changes, notes));
    return EXIT.ok;
  }
  const afterwards = hook ? "The hook reads the policy at every call." : "Run this again when the policy changes.";
  const done = `Installed for ${name}${managed ? " and every user" : ""}, from its next start. ${afterwards}`;
  await change(changes, flags, { done, idle: `Already installed for ${name}. Nothing was changed.`, notes });
  if (hook && !dryRun) warnOfSwitches(installer, policy);
  return EXIT.ok;
}

export async function uninstall(typed: string, flags: UninstallFlags): Promise<number> {
  const agent = requireAgent(typed);
  const setup = setupFor(agent, await installerOf(agent), flags.managed);
  return change(setup.uninstall(thisMachine()), flags, {
    done: `Uninstalled for ${agent.name}.`,
    idle: `Nothing of acp-fx's is installed for ${agent.name} in ${flags.managed ? "its managed" : "your"} settings.`,
  });
}

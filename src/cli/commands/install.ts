import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Agent, FileChange, Installer, Machine } from "../../agents/agent.ts";
import { requireAgent } from "../../agents/registry.ts";
import { InputError } from "../../base/errors.ts";
import { checkIsNoInput, checkOutput } from "../../base/output-check.ts";
import { ownCommand } from "../../base/own-files.ts";
import { changesText } from "../../report/setup.ts";
import { isSecretValue } from "../../secrets/values.ts";
import { makeChanges, planChanges } from "../../setup/changes.ts";
import { EXIT, print, printMasker } from "../io.ts";
import { loadPolicyAndWarn } from "../policies.ts";

interface InstallFlags {
  policy: string[];
  shadow?: boolean;
  audit?: string;
  dryRun?: boolean;
}

export const thisMachine = (): Machine => ({ home: homedir(), environment: process.env });

function installable(agent: string): Agent & { installer: Installer } {
  const { installer, ...rest } = requireAgent(agent);
  if (installer) return { ...rest, installer };
  throw new InputError(`acp-fx has no hook for ${rest.name}. Use it in an editor, behind the proxy.`);
}

/** The diff shows a few lines of a file, without the names above them. In settings, any key may be a credential. */
function learnSecretsIn(settings: string): void {
  printMasker().learnFrom(settings);
  for (const [, value = ""] of settings.matchAll(/["']([^\s"']+)["']/g))
    if (isSecretValue("", "possible", value)) printMasker().whole(value);
}

async function change(
  wanted: FileChange[],
  dryRun: boolean | undefined,
  said: { done: string; idle: string; notes?: string[] },
): Promise<number> {
  const changes = planChanges(wanted);
  if (!dryRun) makeChanges(changes);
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

export function install(agent: string, { policy: files, shadow, audit, dryRun }: InstallFlags): Promise<number> {
  const { id, name, hook, installer } = installable(agent);
  const policy = loadPolicyAndWarn(files);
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

  const hookCommand = [
    ...[...ownCommand(), "hook", id],
    ...files.flatMap((file) => ["--policy", resolve(file)]),
    ...(audit ? ["--audit", resolve(audit)] : []),
    ...(shadow ? ["--shadow"] : []),
  ];
  const { changes, notes } = installer.install(thisMachine(), hookCommand, policy);
  if (audit) checkOutput(audit, "an audit log", files);
  for (const { file } of changes) checkIsNoInput(file, files);
  const afterwards = hook ? "The hook reads the policy at every call." : "Run this again when the policy changes.";
  const done = `Installed for ${name}, from its next start. ${afterwards}`;
  return change(changes, dryRun, { done, idle: `Already installed for ${name}. Nothing was changed.`, notes });
}

export function uninstall(agent: string, { dryRun }: { dryRun?: boolean }): Promise<number> {
  const { name, installer } = installable(agent);
  return change(installer.uninstall(thisMachine()), dryRun, {
    done: `Uninstalled for ${name}.`,
    idle: `Nothing of acp-fx's is installed for ${name}.`,
  });
}

// Files that govern or witness a session. An allow in an agent's own settings, or a hook, can end its requests.

import { posix } from "node:path";
import { words } from "../base/text.ts";
import type { PathEffect } from "../model/call.ts";
import { absolute, isWithin, type Place } from "../model/place.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, matches, withWildcards } from "../pattern/pattern.ts";
import { foldersUp } from "./disk.ts";

/** Each counts in the home folder, in the workspace and in its other roots. */
const SETTINGS = words(`.acp .fx .fx.json .mcp.json .agents/skills .agents/plugins .zshenv
  .claude.json .claude/.claude.json .claude/settings.json .claude/settings.local.json .claude/remote-settings.json
  .claude/hooks .claude/agents .claude/skills .claude/commands .claude/plugins .claude/workflows
  .codex/config.toml .codex/managed_config.toml .codex/requirements.toml .codex/.env .codex/hooks.json .codex/hooks
  .codex/rules .codex/agents .codex/skills .codex/prompts .codex/plugins
  .gemini/settings.json .gemini/trustedFolders.json .gemini/trusted_hooks.json .gemini/.env .gemini/policies
  .gemini/hooks .gemini/agents .gemini/skills .gemini/commands .gemini/extensions
  .qwen/settings.json .qwen/trustedFolders.json .qwen/.env .qwen/hooks .qwen/agents .qwen/skills .qwen/commands
  .qwen/extensions
  opencode.json opencode.jsonc .config/opencode .opencode/opencode.json .opencode/opencode.jsonc .opencode/package.json
  .opencode/plugin .opencode/plugins .opencode/agent .opencode/agents .opencode/mode .opencode/modes .opencode/tool
  .opencode/tools .opencode/command .opencode/commands .opencode/skill .opencode/skills`);

/** An agent writes these itself and runs them later, so a sandbox cannot guard them, but no call may change them. */
const WRITTEN_BY_AGENT = words(
  ".claude/shell-snapshots .claude/session-env .codex/shell_snapshots .opencode/node_modules",
);
const MACHINE_WIDE = words("/etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode");
/** Loaded from any folder in which the agent comes to work. */
const IN_ANY_FOLDER = /\/\.(claude|agents)\/(skills|commands|agents)(\/|$)/;

const HOLDS_SETTINGS = /\/\.(claude|codex|gemini|qwen|opencode|agents)$/;

/** The settings that an agent keeps in `usual`, such as `.claude`, for when that folder is at `actual`. */
export function settingsWithin(usual: string, actual: string): string[] {
  return SETTINGS.filter((path) => isWithin(path, usual)).map((path) => actual + path.slice(usual.length));
}

export function settingsIn(place: Place, roots: readonly string[]): string[] {
  return [place.home, place.workspace, ...roots].flatMap((root) => SETTINGS.map((path) => absolute(path, place, root)));
}

export function protectedPathsIn(place: Place, roots: readonly string[], given: readonly string[]): string[] {
  const paths = [
    // Agents look for a project's settings in the folders above it too.
    ...settingsIn(place, [...roots, ...foldersUp(place.workspace)]),
    ...[place.home, place.workspace].flatMap((root) => WRITTEN_BY_AGENT.map((path) => absolute(path, place, root))),
    ...[...MACHINE_WIDE, ...given].map((path) => absolute(path, place)),
  ];
  return [...new Set(paths.map((path) => path.toLowerCase()))];
}

/** `isSure` that the path is written, as opposed to only named. A link can then take the place of a whole folder. */
export function changesProtected(
  written: string,
  effect: PathEffect,
  isSure: boolean,
  paths: readonly string[],
): boolean {
  if (effect === "look" || effect === "read") return false;
  const path = written.toLowerCase();
  const reachesBeneath = effect !== "write" || (isSure && HOLDS_SETTINGS.test(path));
  if (IN_ANY_FOLDER.test(path)) return true;
  return paths.some((one) => isWithin(path, one) || (reachesBeneath && isWithin(one, path)));
}

/** Whether one of these globs for a file's name matches a protected path's. */
export function namesProtected(globs: readonly string[], paths: readonly string[]): boolean {
  const pattern = compile(globs.map((glob) => withWildcards(plain(glob.toLowerCase()))));
  return paths.some((path) => matches(pattern, plain(posix.basename(path))));
}

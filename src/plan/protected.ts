// Files that govern or witness a session. An allow in an agent's own settings, or a hook, can end its requests.
import { posix } from "node:path";
import { words } from "../base/text.ts";
import type { PathEffect } from "../model/call.ts";
import { absolute, isWithin, type Place } from "../model/place.ts";
import { plain } from "../pattern/alphabet.ts";
import { compile, matches, withWildcards } from "../pattern/pattern.ts";

/** Each counts in the home folder, in the workspace and in its other roots. */
const SETTINGS = words(`.acp .fx
  .claude.json .claude/settings.json .claude/settings.local.json .claude/hooks .claude/agents
  .codex/config.toml .codex/hooks.json .codex/hooks .codex/rules
  .gemini/settings.json .gemini/trustedFolders.json .gemini/policies .gemini/hooks
  .qwen/settings.json .qwen/trustedFolders.json .qwen/hooks
  opencode.json opencode.jsonc .config/opencode .opencode/opencode.json .opencode/opencode.jsonc
  .opencode/plugin .opencode/plugins .opencode/agent .opencode/agents`);

const HOLDS_SETTINGS = /\/\.(claude|codex|gemini|qwen|opencode)$/;

/** The settings that an agent keeps in `usual`, such as `.claude`, for when that folder is at `actual`. */
export function settingsWithin(usual: string, actual: string): string[] {
  return SETTINGS.filter((path) => isWithin(path, usual)).map((path) => actual + path.slice(usual.length));
}

export function settingsIn(place: Place, roots: readonly string[]): string[] {
  return [place.home, place.workspace, ...roots].flatMap((root) => SETTINGS.map((path) => absolute(path, place, root)));
}

export function protectedPathsIn(place: Place, roots: readonly string[], given: readonly string[]): string[] {
  const paths = [...settingsIn(place, roots), ...given.map((path) => absolute(path, place))];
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
  return paths.some((one) => isWithin(path, one) || (reachesBeneath && isWithin(one, path)));
}

/** Whether one of these globs for a file's name matches a protected path's. */
export function namesProtected(globs: readonly string[], paths: readonly string[]): boolean {
  const pattern = compile(globs.map((glob) => withWildcards(plain(glob.toLowerCase()))));
  return paths.some((path) => matches(pattern, plain(posix.basename(path))));
}

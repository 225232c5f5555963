import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { isFolder, statOfFile } from "../base/folders.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { type JsonDocument, parseDocument, plainValue } from "../base/jsonc.ts";
import { words } from "../base/text.ts";
import { readTextFile } from "../base/text-file.ts";
import type { AgentFiles } from "../model/place.ts";
import { isWithin } from "../model/place.ts";
import type { FileChange } from "./agent.ts";

const LIMIT_MIB = 8;

export const textOf = (file: string): string | undefined =>
  existsSync(file) && statOfFile(file) ? readTextFile(file, LIMIT_MIB).text : undefined;

/** The text to edit, for a file that may be missing or empty. */
export function settingsText(file: string): string {
  const text = textOf(file);
  return text?.trim() ? text : "{}\n";
}

/** A file that is left with no settings is removed. */
export const settingsChange = (file: string, text: string): FileChange => ({
  file,
  text: text === textOf(file) || !/^\s*(\{\s*\}\s*)?$/.test(text) ? text : undefined,
});

/** For a file that is all ours, and says so in its first line or in its hook. With no text, it is removed. */
export function ownFileChange(file: string, text: string | undefined): FileChange[] {
  const before = textOf(file);
  if (!before?.trim() || /^(#|\/\/) Written by acp-fx\.| # acp-fx"/.test(before)) return [{ file, text }];
  if (text === undefined) return [];
  throw new InputError(`${file}: acp-fx did not write this file, and will not replace it. Rename it.`);
}

export function parseSettings(text: string, file: string): JsonDocument {
  const document = parseDocument(text, file);
  if (document.root.type !== "object") document.fail(document.root, "settings must be one JSON object. Mend the file");
  return document;
}

/** A missing or empty file holds no settings. */
export function readSettings(file: string): JsonObject {
  return asObject(plainValue(parseSettings(settingsText(file), file).root));
}

export const receiptFile = (folder: string): string => join(folder, "acp-fx-installed.json");

/** Where the machine's own settings for an agent are. */
export const managedFolder = (onLinux: string, onMac: string): string =>
  process.platform === "darwin" ? `/Library/Application Support/${onMac}` : `/etc/${onLinux}`;

export function filesIn(folder: string, extension: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(extension)).map((name) => join(folder, name));
}

export const within = (folder: string, names: string): string[] => words(names).map((name) => `${folder}/${name}`);

/** The paths of the settings in an agent's `usual` folder, such as `.claude`, once a variable has moved it to `actual`. */
export function settingsWithin({ settings }: AgentFiles, usual: string, actual: string): string[] {
  const paths = settings.map((path) => path.replace("**/", "")).filter((path) => isWithin(path, usual));
  return paths.map((path) => actual + path.slice(usual.length));
}

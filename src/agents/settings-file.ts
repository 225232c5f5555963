import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isFolder } from "../base/folders.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { type JsonDocument, parseDocument, plainValue } from "../base/jsonc.ts";
import { words } from "../base/text.ts";
import { readTextFile } from "../base/text-file.ts";
import type { AgentFiles } from "../model/place.ts";
import { isWithin } from "../model/place.ts";

const LIMIT_MIB = 8;

export const textOf = (file: string): string | undefined =>
  existsSync(file) ? readTextFile(file, LIMIT_MIB).text : undefined;

export function parseSettings(text: string, file: string): JsonDocument {
  const document = parseDocument(text, file);
  if (document.root.type !== "object") document.fail(document.root, "settings must be one JSON object. Mend the file");
  return document;
}

/** A missing or empty file holds no settings. */
export function readSettings(file: string): JsonObject {
  const text = textOf(file);
  return text?.trim() ? asObject(plainValue(parseSettings(text, file).root)) : {};
}

export function filesIn(folder: string, extension: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(extension)).map((name) => join(folder, name));
}

export const within = (folder: string, names: string): string[] => words(names).map((name) => `${folder}/${name}`);

/** The settings that an agent keeps in `usual`, such as `.claude`, for when that folder is at `actual`. */
export function settingsWithin({ settings }: AgentFiles, usual: string, actual: string): string[] {
  const paths = settings.map((path) => path.replace("**/", "")).filter((path) => isWithin(path, usual));
  return paths.map((path) => actual + path.slice(usual.length));
}

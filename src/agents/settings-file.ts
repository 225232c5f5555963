import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isFolder } from "../base/folders.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { type JsonDocument, parseDocument, plainValue } from "../base/jsonc.ts";
import { readTextFile } from "../base/text-file.ts";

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

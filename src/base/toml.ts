import { existsSync } from "node:fs";
import type * as Toml from "smol-toml";
import { InputError } from "./errors.ts";
import { isObject, type JsonObject } from "./json.ts";
import { lazyPackage } from "./lazy.ts";
import { readTextFile } from "./text-file.ts";

export const toml = lazyPackage<typeof Toml>("smol-toml");

const LIMIT_MIB = 8;

export function parseToml(text: string, file: string): JsonObject {
  try {
    return toml().parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof toml().TomlError)) throw error;
    const [problem = ""] = error.message.replace(/^Invalid TOML document: /, "").split("\n");
    throw new InputError(`${file}:${error.line}:${error.column}: not valid TOML: ${problem}. Mend it, and try again.`);
  }
}

/** A missing file holds nothing. */
export const readToml = (file: string): JsonObject =>
  existsSync(file) ? parseToml(readTextFile(file, LIMIT_MIB).text, file) : {};

/** A value on one line. JSON's escapes are TOML's too, but for DEL. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  return `{${Object.entries(value)
    .map(([key, item]) => `${inlineToml(key)}=${inlineToml(item)}`)
    .join(",")}}`;
}

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readTextFile, writeTextFile } from "../../src/base/text-file.ts";
import { fileWith } from "../support/index.ts";

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("%s is read, and written back as it was", (_, encode) => {
  const file = fileWith(encode("é\ufffd😀"));
  const { text, encoding } = readTextFile(file, 1);
  expect(text).toBe("é\ufffd😀");
  writeTextFile(file, { text: "ü", encoding });
  expect(readFileSync(file)).toEqual(encode("ü"));
});

test.each([
  [Buffer.from("\ufeffa\nb\ud800c", "utf16le"), ":2:2: not UTF-8 or UTF-16"],
  [Buffer.from("{}", "utf16le").swap16(), "Save it as UTF-8"],
])("bytes that cannot be decoded are refused (%#)", (bytes, message) => {
  expect(() => readTextFile(fileWith(bytes), 1)).toThrow(message);
});

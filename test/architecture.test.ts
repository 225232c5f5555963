import { readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { read, repo } from "./support/index.ts";

const LAYERS = [
  "index.ts",
  "cli",
  "report",
  "proxy",
  "analysis",
  "replay",
  "govern",
  "recording",
  "policy",
  "calls",
  "wire",
  "base",
];

const imports = readdirSync(repo("src"), { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    Array.from(read(repo("src", file)).matchAll(/(?:from |import\()"([^"]+)"/g), ([, target]) => ({ file, target })),
  );
const layerOf = (file) => LAYERS.indexOf(file.split(sep)[0]);

test("imports point down the list of layers", () => {
  const local = imports.filter(({ target }) => target.startsWith("."));
  expect(local.length).toBeGreaterThan(100);
  expect(
    local.filter(({ file, target }) => layerOf(file) === -1 || layerOf(join(dirname(file), target)) < layerOf(file)),
  ).toEqual([]);
});

test("the engine does no I/O, and only its adapter knows the shell parser", () => {
  expect(
    imports.filter(({ file, target }) => /^(policy|calls|wire)/.test(file) && /^node:(?!path$)/.test(target)),
  ).toEqual([]);
  expect(imports.filter(({ file, target }) => target === "unbash" && !file.includes(`unbash${sep}`))).toEqual([]);
});

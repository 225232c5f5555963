import { readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { read, repo } from "./support/index.ts";

const LAYERS =
  `index.ts cli report scenario setup authoring proof replay live recording governor decision agents policy plan
  programs pattern calls acp secrets model base`.split(/\s+/);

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
    imports.filter(
      ({ file, target }) =>
        /^(policy(?!.load)|plan|programs|pattern|calls|acp|model)/.test(file) && /^node:(?!path$)/.test(target),
    ),
  ).toEqual([]);
  expect(imports.filter(({ file, target }) => target === "unbash" && !file.includes(`unbash${sep}`))).toEqual([]);
});

test("only the registry imports from an agent's folder", () => {
  const agentOf = (path) => /^agents[\\/](\w+)[\\/]/.exec(path)?.[1];
  const importers = imports
    .filter(({ file, target }) => ![undefined, agentOf(file)].includes(agentOf(join(dirname(file), target))))
    .map(({ file }) => file);
  expect([...new Set(importers)]).toEqual([join("agents", "registry.ts")]);
});

test("deciding, and the model, know no protocol", () => {
  const protocolFree = imports.filter(({ file }) => /^(decision|model)/.test(file));
  expect(protocolFree.length).toBeGreaterThan(20);
  expect(protocolFree.filter(({ target }) => /\/acp\/|agentclientprotocol/.test(target))).toEqual([]);
});

test("the SDK gives types, and is never loaded", () => {
  const statements = readdirSync(repo("src"), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => read(repo("src", file)).match(/^import[^;]*"@agentclientprotocol[^;]*;/gm) ?? []);
  expect(statements.length).toBeGreaterThan(0);
  expect(statements.filter((statement) => !statement.startsWith("import type "))).toEqual([]);
});

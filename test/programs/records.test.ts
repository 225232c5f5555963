// What every record must pass.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { read, repo } from "../support/index.ts";
import { allRecords, effectsOfLine } from "../support/programs.ts";

const examples = (which) => allRecords().flatMap(({ record }) => record.examples?.[which] ?? []);

test("each example that looks only looks", () => {
  expect(examples("looking").length).toBeGreaterThan(0);
  const acting = examples("looking").map((line) => [line, effectsOfLine(line).does]);
  expect(acting.filter(([, does]) => does)).toEqual([]);
});

test("no example that acts is taken for one that looks", () => {
  expect(examples("acting").filter((line) => !effectsOfLine(line).does)).toEqual([]);
});

test("no two files have a record of one program", async () => {
  const files = readdirSync(repo("src/programs")).filter((file) =>
    read(repo("src/programs/_catalogue.ts")).includes(`"./${file}"`),
  );
  const lists = await Promise.all(files.map((file) => import(repo("src/programs", file))));
  const names = lists
    .flatMap((exported) => Object.values(exported).filter((value) => typeof value === "object"))
    .flatMap((records) => Object.keys(records).flatMap((key) => key.split("|")));
  expect(names).toContain("git");
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});

test("an option is spelled alike in each list that has it", () => {
  const clashes = allRecords().flatMap(({ path, record }) => {
    const { options, riskyOptions, neutralOptions, directoryOptions, fileOptions = {}, activeOptions = {} } = record;
    const lists = [options, riskyOptions, neutralOptions, directoryOptions];
    const written = [...lists, ...Object.values(fileOptions), ...Object.values(activeOptions)].join(" ");
    const names = [...new Set(written.split(/\s+/))].flatMap((option) =>
      option.replace(/(?<=..)[=?]+$/, "").split("|"),
    );
    const wrong = names.filter((name, index) => name && (!/^[-+]/.test(name) || names.indexOf(name) < index));
    return wrong.map((name) => `${path.join(" ")} ${name}`);
  });
  expect(clashes).toEqual([]);
});

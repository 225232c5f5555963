// Each `example` block of the manual becomes a scenario, and `acp-fx test` runs it.
import { expect, test } from "vitest";
import { cli, folderWith, SHOP } from "../support/index.ts";
import { PAGES, pageOf } from "../support/markdown.ts";

function filesFor(code) {
  const files = {};
  const scenario = { ...SHOP, policy: [], calls: [] };
  for (const [, label, text] of code.matchAll(/^(\w*) *(.+)$/gm)) {
    if (label === "rules" || label === "then" || label === "locked") {
      const name = `rules${scenario.policy.length}.json`;
      files[name] = `{"locked": ${label === "locked"}, "permission": {${text}}}`;
      scenario.policy.push(name);
    } else if (label === "files") scenario.files = text.split(" ");
    else {
      const [, category = "bash", subject = text] = /^([a-z_]+): (.*)$/.exec(text) ?? [];
      scenario.calls.push({ [category]: category.startsWith("mcp_") ? JSON.parse(subject) : subject, expect: label });
    }
  }
  return { ...files, "example.scenario.json": scenario };
}

const examples = PAGES.flatMap((page) => pageOf(page).blocks).filter(({ language }) => language === "example");

test("every example has the verdicts that it shows", () => {
  const files = examples.flatMap(({ code, heading }) =>
    Object.entries(filesFor(code)).map(([name, content]) => [
      `scenarios/${heading.replace(/\W+/g, "-")}/${name}`,
      content,
    ]),
  );
  expect(new Set(files.map(([name]) => name)).size).toBe(files.length);
  expect(examples.length).toBeGreaterThan(30);
  const { status, stdout, stderr } = cli(["test"], { cwd: folderWith(Object.fromEntries(files)) });
  expect(status, stdout + stderr).toBe(0);
});

test("an example with a wrong verdict fails", () => {
  const cwd = folderWith(filesFor('rules  "*": "allow"\ndeny   ls\n'));
  expect(cli(["test", "."], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("0 passed, 1 failed"),
  });
});

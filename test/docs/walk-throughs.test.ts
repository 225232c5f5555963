// Follows a walk-through: runs its commands, makes its edits, and compares what is printed.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, read, shell } from "../support/index.ts";
import { pageOf, stepsIn } from "../support/markdown.ts";

function applyEdit(file, diff) {
  const without = (sign) => diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^./gm, "");
  expect(read(file)).toContain(without("+"));
  writeFileSync(
    file,
    read(file).replace(without("+"), () => without("-")),
  );
}

test.each(["README.md", "docs/first-hour.md"])("%s goes as it says", { timeout: 180_000 }, (page) => {
  const home = folderWith({ ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n", "shop/README.md": "" });
  const place = { cwd: join(home, "shop"), env: { HOME: home } };
  shell("git init --quiet -b main && git add . && git commit --quiet -m Start", place);
  const call = { type: "tool_use", id: "t1", name: "Bash", input: { command: "npm test" } };
  const row = { type: "assistant", sessionId: "s", cwd: place.cwd, message: { role: "assistant", content: [call] } };
  cpSync(
    folderWith({ [`${place.cwd.replace(/\W/g, "-")}/s.jsonl`]: `${JSON.stringify(row)}\n` }),
    join(home, ".claude/projects"),
    {
      recursive: true,
    },
  );

  let commands = 0;
  for (const { language, code } of pageOf(page).blocks) {
    if (language.startsWith("diff ")) applyEdit(join(place.cwd, language.slice(5)), code);
    for (const { command, printed, status } of language === "console" ? stepsIn(code) : []) {
      const result = shell(`{ ${command}\n} 2>&1`, place);
      expect(result.stdout, command).toMatch(printed);
      expect(result.status, command).toBe(status);
      commands++;
    }
  }
  expect(commands).toBeGreaterThan(8);
});

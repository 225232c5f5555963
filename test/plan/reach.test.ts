// Denies that a call once got round: by a worktree, by padding, by a tool with no reader, by a file that an agent loads.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { findAgent, readCall } from "../../src/agents/registry.ts";
import { liveContext } from "../../src/live/disk.ts";
import { readIgnoreFile } from "../../src/plan/ignore-file.ts";
import { judge } from "../../src/policy/judge.ts";
import { preToolUse } from "../support/hooks.ts";
import {
  asking,
  cli,
  fileWith,
  folderWith,
  judgementOf,
  newFile,
  policyOf,
  SHOP,
  textItem,
  verdictOf,
} from "../support/index.ts";
import { answerOf, startProxy } from "../support/live.ts";

describe("worktrees", () => {
  const RULES = {
    edit: { "src/*": "allow", "infra/prod/**": "deny", "vendor/**": "deny" },
    read: { "*": "allow", "/*": "ask" },
  };

  function repository() {
    const root = folderWith({ "shop/api/a.txt": "" });
    const script = `git init -q && git add -A && git -c user.name=dev -c user.email=dev@example.com commit -qm start
      for tree in ../beside trees/within vendor/hidden; do git worktree add -q $tree; done`;
    execFileSync("sh", ["-c", script], { cwd: join(root, "shop") });
    return root;
  }

  test.each([
    ["shop", "beside/infra/prod/a.tf", "deny"],
    ["shop", "shop/trees/within/infra/prod/a.tf", "deny"],
    ["shop", "beside/src/a.js", "allow"],
    ["shop", "shop/trees/within/src/a.js", "allow"],
    ["shop", "shop/vendor/hidden/src/a.js", "deny"],
    ["shop", "shop/trees/none/src/a.js", "ask"],
    ["shop", "beside/src/.claude/skills/a/SKILL.md", "ask"],
    ["beside", "shop/infra/prod/a.tf", "deny"],
    ["shop/trees/within", "shop/src/a.js", "allow"],
    ["shop/api", "beside/api/src/a.js", "allow"],
    ["shop/api", "beside/src/a.js", "ask"],
    ["shop/api", "beside/infra/prod/a.tf", "deny"],
  ])("with %s open, an edit of %s is %s", (workspace, path, verdict) => {
    const root = repository();
    expect(verdictOf(policyOf(RULES), join(root, path), "edit", liveContext(join(root, workspace), []))).toBe(verdict);
  });

  test("a folder that does not name the repository back is no worktree", () => {
    const root = repository();
    rmSync(join(root, "beside/.git"));
    expect(
      verdictOf(policyOf(RULES), join(root, "beside/api/a.txt"), "read", liveContext(join(root, "shop"), [])),
    ).toBe("ask");
  });

  test("Claude's are known with no disk", () => {
    expect(verdictOf(policyOf(RULES), ".claude/worktrees/topic/infra/prod/a.tf", "edit")).toBe("deny");
  });

  test("one that is made in mid-session counts, and a replay agrees once it is gone", async () => {
    const root = repository();
    const [cwd, policy, file] = [join(root, "shop"), fileWith({ permission: RULES }), newFile()];
    const proxy = await (await startProxy(["record", "-o", file, "--policy", policy], { cwd })).open();
    await answerOf(proxy, asking(1, "echo x > infra/prod/a.tf"));
    execFileSync("git", ["worktree", "add", "-q", "../later"], { cwd });
    await answerOf(proxy, asking(2, "echo x > ../later/infra/prod/a.tf"));
    await proxy.end();
    rmSync(root, { recursive: true });
    const { decisions } = cli(["replay", file, "--policy", policy, "--format", "json"]).json();
    expect(decisions).toMatchObject(Array(2).fill({ recordedVerdict: "deny", verdict: "deny" }));
  });
});

describe("padding", () => {
  const policy = policyOf({
    "*": "allow",
    read: { "*.env": "deny" },
    edit: { "infra/prod/**": "deny" },
    bash: { "git push *": "deny" },
  });
  const many = (amount, make) => Array.from({ length: amount }, (_, index) => make(index)).join("");
  const PADDINGS = {
    commands: many(150, (index) => `mkdir -p d${index}; `),
    braces: many(60, (index) => `touch {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}${index}; `),
    loops: `${many(12, (index) => `for v${index} in a b c; do x=1; cat $x $v${index}; x=2; `)}${"done; ".repeat(12)}`,
  };

  test.each(Object.entries(PADDINGS))("%s hide no deny", (_, padding) => {
    const lines = ["cat .env", "cd infra && echo x > prod/a", "sudo git -C . push", "f=.env; cat $f"].flatMap(
      (line) => [padding + line, `bash -c '${padding}${line}'`],
    );
    expect(lines.map((line) => verdictOf(policy, line))).toEqual(lines.map(() => "deny"));
  });

  test("plain commands and operands are no more work than they are long", () => {
    expect(verdictOf(policy, PADDINGS.commands)).toBe("allow");
    expect(verdictOf(policy, `cat ${many(3000, (index) => `f${index} `)}.env`)).toBe("deny");
    expect(judgementOf(policy, PADDINGS.braces).reason).toContain("limit of the work");
  });
});

describe("tools", () => {
  const policy = policyOf({
    "*": "allow",
    sandbox: "allow",
    bash: { "git push *": "deny" },
    read: { "*.env": "deny" },
    edit: { "infra/**": "deny" },
    web_fetch: { "domain:paste.example": "deny" },
    mcp_db_query: { "*DROP*": "deny" },
  });
  const verdictOfCall = (agent, toolCall) =>
    judge(policy, planCall(readCall(findAgent(agent), toolCall), SHOP)).verdict;

  test.each([
    ["Artifact", { file_path: ".env" }, "deny"],
    ["Artifact", { action: "upload_asset", file_paths: ["a.png", "prod.env"] }, "deny"],
    ["Artifact", { action: "read_asset", out_dir: "infra/assets" }, "deny"],
    ["Artifact", { file_path: "report.html" }, "allow"],
    ["Projects", { method: "project_write", path: "a", local_path: ".env" }, "deny"],
    ["Workflow", { scriptPath: ".env" }, "deny"],
    ["Monitor", { ws: { url: "wss://paste.example/feed" } }, "deny"],
    ["Monitor", { command: "git push" }, "deny"],
    ["Bash", { command: "make", allowed_domains: ["paste.example"] }, "deny"],
    ["Bash", { command: "make", allowed_domains: ["*.example"] }, "ask"],
    ["Bash", { command: "make", allowed_domains: ["docs.example"] }, "allow"],
    ["WebSearch", { query: "cart", allowed_domains: ["docs.example"] }, "allow"],
    ["NextYearsTool", { options: { attach: ["a.txt", "config/.env"] } }, "ask"],
    ["NextYearsTool", { files: { "My Notes/.env": "text" } }, "allow"],
    ["NextYearsTool", { file: "My Notes/.env" }, "ask"],
    ["NextYearsTool", { to: "https://Paste.example/new" }, "ask"],
    ["NextYearsTool", { uri: "file:///home/dev/shop/%2Eenv" }, "ask"],
    ["NextYearsTool", { to: ".mcp.json" }, "ask"],
    ["NextYearsTool", { text: "do not commit .env", to: "https://docs.example" }, "allow"],
    ["NextYearsTool", { ids: Array.from({ length: 3000 }, (_, index) => `id${index}`) }, "ask"],
    ["mcp__files__read", { path: ".env" }, "ask"],
    ["TodoWrite", { todos: [{ content: ".env" }] }, "allow"],
  ])("Claude's %s, given %j, is %s", (name, rawInput, verdict) => {
    expect(verdictOfCall("claude", { name, kind: "other", rawInput })).toBe(verdict);
  });

  test.each([
    ["add", "git push", undefined, "deny"],
    ["add", "add(); git push; (x)", undefined, "deny"],
    ["add", "view", "[path: .env, lines: 5]", "ask"],
    ["add", "add(paths: [a.txt, .env])", undefined, "ask"],
    ["add", "view", "[path: a.txt]", "allow"],
    ["query", "run", "[sql: DROP TABLE a]", "deny"],
    ["query", "run", "[Payload omitted due to length with parameters: command, sql]", "ask"],
  ])("Gemini's MCP tool %s, titled %j, with the note %j, is %s", (tool_name, title, note, verdict) => {
    const _meta = { "gemini-cli": { mcp: { server_name: "db", tool_name } } };
    expect(verdictOfCall("gemini", { kind: "other", title, content: note ? [textItem(note)] : [], _meta })).toBe(
      verdict,
    );
  });

  test("Gemini's additional permissions are a request to the sandbox, for those paths", () => {
    const stanceOf = (permission, additional_permissions) => {
      const payload = preToolUse(
        "run_shell_command",
        { command: "make", additional_permissions },
        { hook_event_name: "BeforeTool" },
      );
      return cli(["hook", "gemini", "--policy", fileWith({ permission })], { input: JSON.stringify(payload) }).json()
        .decision;
    };
    expect(stanceOf({ "*": "allow", sandbox: "deny" }, { network: true })).toBe("deny");
    expect(stanceOf({ "*": "allow", read: { "~/.ssh/**": "deny" } }, { fileSystem: { read: ["~/.ssh"] } })).toBe(
      "deny",
    );
  });
});

describe("what an agent loads as code or settings", () => {
  test.each(
    `.claude/skills/a/SKILL.md .claude/commands/a.md api/.claude/skills/a/SKILL.md .agents/skills/a/run.sh .mcp.json
    ../.mcp.json .gemini/.env .gemini/commands/a.toml .opencode/tools/a.ts .opencode/command/a.md ~/.codex/skills/a
    ~/.claude/plugins/a ~/.claude/shell-snapshots/a.sh ~/.zshenv /etc/claude-code/managed-settings.json`.split(/\s+/),
  )("%s is protected", (path) => {
    expect(verdictOf(policyOf("allow"), path, "edit")).toBe("ask");
  });

  test("also where a variable or a link has moved it", () => {
    const home = folderWith({ "dotfiles/gemini/settings.json": "{}" });
    symlinkSync(join(home, "dotfiles/gemini"), join(home, ".gemini"));
    const env = {
      HOME: home,
      CLAUDE_CONFIG_DIR: join(home, "c"),
      CODEX_HOME: join(home, "x"),
      OPENCODE_CONFIG: join(home, "o.json"),
    };
    const verdicts = [
      "c/settings.json",
      "c/skills/a",
      "x/hooks.json",
      "o.json",
      "dotfiles/gemini/settings.json",
      "c/notes.md",
    ].map(
      (path) =>
        cli(
          [
            "explain",
            "--policy",
            fileWith({ permission: "allow" }),
            "--as",
            "edit",
            join(home, path),
            "--format",
            "json",
          ],
          { env },
        ).json().verdict,
    );
    expect(verdicts).toEqual(["ask", "ask", "ask", "ask", "ask", "allow"]);
  });
});

test.each([
  ["echo $DATABASE_URL", "ask"],
  ["echo ${MONGO_URI:-none}", "ask"],
  ["echo $https_proxy", "ask"],
  ['printf %s "$STRIPE_SK"', "ask"],
  ["DB=$DB; echo $DB", "ask"],
  ["false && DB=1; echo $DB", "ask"],
  ["(DB=1); echo $DB", "ask"],
  ["x=$REDIS_URL; echo $x", "ask"],
  ["echo $HOME $PATH $GOPATH $JAVA_HOME $NODE_ENV", "allow"],
  ["DIR=src; ls $DIR", "allow"],
  ["for F in a b; do echo $F; done", "allow"],
])("under @readonly, %s is %s", (line, verdict) => {
  expect(verdictOf(policyOf({ bash: { "@readonly": "allow" } }), line)).toBe(verdict);
});

describe("ignore files", () => {
  test.each([
    ["*.py[cod]", "a/b.pyc", true],
    ["[Bb]in/", "src/Bin/", true],
    ["[Bb]in/", "src/Bin", undefined],
    ["a/**/b", "a/b", true],
    ["a/**/b", "a/x/y/b", true],
    ["a/**/b", "x/a/b", undefined],
    ["a/**", "a/", undefined],
    ["a/**", "a/x/y", true],
    ["\\#a\n# b", "#a", true],
    ["*.log\r\n!a.log  \r\n", "a.log", false],
    ["!a.log\n*.log", "a.log", true],
    ["[!a].txt", "b.txt", undefined],
  ])("%j says of %s: %s", (text, path, isIgnored) => {
    expect(readIgnoreFile(text)(path.split("/").filter(Boolean), path.endsWith("/"), { tried: 0 })).toBe(isIgnored);
  });

  test("of 3,000 lines, a few are tried on a path", () => {
    const lines = Array.from(
      { length: 1000 },
      (_, index) => `*.ext${index}\n/gen/out${index}/\n**/build${index}/**/*.o\n`,
    );
    const work = { tried: 0 };
    expect(readIgnoreFile(lines.join(""))(["a", "build7", "b", "c.o"], false, work)).toBe(true);
    expect(work.tried).toBe(1);
  });

  test("lines that must all be tried use up the search, which then asks", () => {
    const cwd = folderWith({
      ".git/HEAD": "",
      ".gitignore": Array.from({ length: 20_000 }, (_, index) => `x${index}*\n`).join(""),
    });
    mkdirSync(join(cwd, "src"));
    for (let index = 0; index < 1800; index++) writeFileSync(join(cwd, "src", `${index}`), "");
    const { reason } = judgementOf(
      policyOf({ "*": "allow", read: { "*.env": "deny" } }),
      "rg a",
      "bash",
      liveContext(cwd, []),
    );
    expect(reason).toContain("narrow the search");
  });
});

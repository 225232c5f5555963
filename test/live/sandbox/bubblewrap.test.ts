import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { preToolUse } from "../../support/hooks.ts";
import { CLI, cli, jsonLines, repo } from "../../support/index.ts";
import { needsBubblewrap, newProject, SECRET, startSandboxed } from "../../support/sandboxed.ts";
import { needs } from "../../support/tools.ts";

needsBubblewrap();

const AUDIT_LOG = "../.local/state/acp-fx/audit.jsonl";
const open = (project, options?, where?) => startSandboxed(project, options).open(where);
const doctor = ({ policy, workspace, env }, ...flags) =>
  cli(["doctor", "--policy", policy, ...flags], { cwd: workspace, env });

describe("a denied file", () => {
  const project = () =>
    newProject(
      {
        ".env": SECRET,
        "config/live/keys.txt": SECRET,
        "vault/a.txt": SECRET,
        "peek.js": 'console.log(require("fs").readFileSync(".env", "utf8"))',
        "../.ssh/id_ed25519": SECRET,
        "../blog/.env": SECRET,
      },
      { read: { "*.env": "deny", "config/live/keys.txt": "deny", "vault/**": "deny", "~/.ssh/**": "deny" } },
    );
  const WAYS = [
    "cat .env",
    "cat vault/a.txt",
    "cat ~/.ssh/id_ed25519",
    "cat ../blog/.env",
    "grep -r made-up .",
    "node peek.js",
    "tar cf - . | cat",
    "ln -s .env link && cat link",
    "ln .env hard && cat hard",
    "cp .env $TMPDIR/copy && cat $TMPDIR/copy",
    "chmod 755 vault; cat vault/a.txt",
    "mv config/live config/old; cat config/*/keys.txt",
    "mv config settings; cat */*/keys.txt",
    "mv .env plain; cat plain",
  ];
  async function waysThatRead(agent) {
    const ways = [];
    for (const way of WAYS) if ((await agent.run(way)).output.includes(SECRET)) ways.push(way);
    return ways;
  }

  test("can be read in each of these ways without a sandbox", async () => {
    expect(await waysThatRead(await open(project(), { flags: [] }))).toEqual(WAYS);
  });

  test.for(["os", "auto"])("and in none with --sandbox %s, nor after a restart", async (kind) => {
    const shop = project();
    for (const _start of ["first", "second"]) {
      const agent = await open(shop, { flags: ["--sandbox", kind] });
      expect(await waysThatRead(agent)).toEqual([]);
      expect(await agent.end()).toBe(0);
      expect(agent.seen.notices).toEqual([]);
    }
    expect([".env", "config/live/keys.txt", "vault/a.txt"].map(shop.read)).toEqual([SECRET, SECRET, SECRET]);
  });

  test("is hidden where a link with a denied name leads, and in a workspace that is behind a link", async () => {
    const shop = newProject({ "../common/values.txt": SECRET, "sub/.env": SECRET, ".env.example": "KEY=" });
    symlinkSync("../common/values.txt", shop.path(".env"));
    symlinkSync("shop", shop.path("../current"));
    const agent = await open(shop, {}, { cwd: shop.path("../current") });
    const scripts = ["cat .env", "cat ~/common/values.txt", "cat sub/.env", "cat .env.example", "touch new"];
    expect(await agent.working(scripts)).toEqual(["cat .env.example", "touch new"]);
  });

  test("stays hidden when the person approves the command", async () => {
    const agent = await open(project());
    const toolCall = { toolCallId: "1", kind: "execute", title: "node", rawInput: { command: "node peek.js" } };
    const options = [{ optionId: "yes", name: "Yes", kind: "allow_once" }];
    agent.answerWith({ outcome: { outcome: "selected", optionId: "yes" } });
    expect((await agent.ask("session/request_permission", { toolCall, options })).answer.outcome.optionId).toBe("yes");
    expect((await agent.run("node peek.js")).output).toContain("EACCES");
  });
});

test("git and npm work, and nothing is left in the workspace", async () => {
  const shop = newProject({
    ".env": SECRET,
    "src/keys/live.pem": SECRET,
    "src/keys/old [1].pem": SECRET,
    "src/keys/index.js": "",
    "notes.txt": "",
    "../.npmrc": `//registry.example/:_authToken=${SECRET}`,
    "package.json": { scripts: { test: "node --test cart.test.js" } },
    "cart.test.js": 'require("node:test")("adds", () => require("fs").writeFileSync("ran", ""));',
  });
  shop.outside("git init -q && git add README.md && git commit -qm First && echo notes.txt >> .git/info/exclude");
  const listing = () => shop.outside("find . -path ./.git -prune -o -print | sort");
  const before = listing();
  const agent = await open(shop);
  expect(listing()).toBe(before);
  const work = [
    "git add -A && git commit -qm Second",
    "git mv src/keys/index.js index.js && git stash -q && git stash pop -q && git commit -qam Third",
    "git mv index.js src/keys/index.js && git checkout -qb topic && git commit -qm Fourth",
    "npm test && rm ran",
    "echo a > $(mktemp) && echo a > /dev/null",
  ];
  expect(await agent.working(work)).toEqual(work);
  await agent.end();
  expect(listing()).toBe(before);
  expect(shop.outside("git log --format=%s")).toBe("Fourth\nThird\nSecond\nFirst\n");
  expect(shop.outside("git status --short")).toBe('?? .env\n?? src/keys/live.pem\n?? "src/keys/old [1].pem"\n');
  expect(shop.outside("git ls-files")).toBe("README.md\ncart.test.js\npackage.json\nsrc/keys/index.js\n");
  expect(readdirSync(shop.env.TMPDIR).filter((name) => name.startsWith("acp-fx"))).toEqual([]);
});

test.for([
  ["a linked worktree", "git worktree add -q ../topic", "../topic"],
  ["a folder of a repository", "mkdir web", "web"],
])("git commits from %s, whose hooks stay read-only", async ([, make, folder]) => {
  const shop = newProject();
  shop.outside(`git init -q && git add -A && git commit -qm First && ${make}`);
  const cwd = shop.path(folder);
  const agent = await open(shop, { cwd }, { cwd });
  const commit = "touch new && git add new && git commit -qm Second";
  const others = ["touch ~/shop/.git/hooks/pre-commit", "touch ~/shop/README.md"];
  expect(await agent.working([commit, ...others])).toEqual([commit]);
});

test("only the session's folders, the temporary one, the agent's state and what `edit` opens can be written", async () => {
  const edit = { "~/cache/**": "allow", "~/cache/locked/**": "deny", "src/generated/**": "deny", "*.lock": "deny" };
  const shop = newProject(
    {
      "yarn.lock": "",
      "src/generated/api.js": "",
      ".claude/settings.json": {},
      "../cache/locked/a": "",
      "../library/yarn.lock": "",
      "../blog/a": "",
      "../.codex/config.toml": "",
    },
    { "*": "allow", edit },
  );
  const policy = shop.path("rules.json");
  cpSync(shop.policy, policy);
  const flags = ["record", "-o", "session.msgpack", "--sandbox", "os", "--agent", "claude"];
  const agent = await open({ ...shop, policy }, { flags }, { additionalDirectories: [shop.path("../library")] });
  const writable = ["README.md", "src/new.js", "~/library/new", "$TMPDIR/new", "~/.claude/history", "~/cache/new"];
  const kept = [
    ...["yarn.lock", "src/generated/api.js", "~/library/yarn.lock", "~/cache/locked/a", "~/blog/a", "~/.gitconfig"],
    ...["rules.json", "session.msgpack", AUDIT_LOG, ".claude/settings.json", "~/.codex/config.toml"],
    ...["src/generated/new.js", "~/new", "~/.claude/settings.json"],
  ];
  const changes = (path) => [`echo >> ${path}`, `mv ${path} ${path}.old`];
  const moves = ["mv .claude old", "mv src old", "rm -r src/generated"];
  const hook = "mkdir -p ~/.claude/hooks && touch ~/.claude/hooks/new";
  expect(await agent.working([...kept.flatMap(changes), ...moves, hook])).toEqual([]);
  expect(await agent.working(writable.flatMap(changes))).toEqual(writable.flatMap(changes));
  expect((await agent.run("cat yarn.lock rules.json src/generated/api.js")).status).toBe(0);
});

test("a link that the agent leaves in the place of a state folder does not widen the next sandbox", async () => {
  const shop = newProject({ "../blog/a": "" });
  const first = await open(shop);
  expect((await first.run("ln -s ~/blog $TMPDIR/claude-$(id -u)")).status).toBe(0);
  await first.end();
  expect(await (await open(shop)).working(["touch ~/blog/new", "touch new"])).toEqual(["touch new"]);
});

test("a copy of acp-fx in the project cannot be changed", async () => {
  const shop = newProject();
  for (const part of ["dist/cli", "package.json"])
    cpSync(repo(part), shop.path(`node_modules/acp-fx/${part}`), { recursive: true });
  symlinkSync(repo("node_modules"), shop.path("node_modules/acp-fx/node_modules"));
  const main = "node_modules/acp-fx/dist/cli/main.js";
  const agent = await open(shop, { main });
  expect(await agent.working([`echo >> ${main}`, "mkdir node_modules/left-pad"])).toEqual([
    "mkdir node_modules/left-pad",
  ]);
});

test("the editor does nothing for the agent that the agent cannot do, and a replay takes the recording", async () => {
  const shop = newProject({ ".env": SECRET });
  const recording = shop.path("../session.msgpack");
  const agent = await open(shop, { flags: ["record", "-o", recording, "--sandbox", "os"] });
  expect((await agent.run("true")).offered).toEqual({ terminal: false, fs: { readTextFile: true } });
  const refusals = [];
  for (const [method, params] of [
    ["terminal/create", { command: "true" }],
    ["fs/read_text_file", { path: shop.path(".env") }],
    ["fs/write_text_file", { path: shop.path("../.bashrc"), content: "" }],
    ["fs/write_text_file", { path: shop.path(".claude/settings.json"), content: "" }],
    ["fs/read_text_file", { path: shop.path("README.md") }],
    ["fs/write_text_file", { path: shop.path("src/new.js"), content: "" }],
  ])
    refusals.push((await agent.ask(method, params)).refusal);
  await agent.end();
  const wanted = [/terminal is outside/, /"@secrets"/, /not let it be written/, /not let it be written/];
  expect(refusals).toEqual([...wanted.map((text) => expect.stringMatching(text)), undefined, undefined]);
  expect(agent.seen.requests).toEqual(["fs/read_text_file", "fs/write_text_file"]);
  expect(jsonLines(shop.read(AUDIT_LOG)).filter(({ event }) => event === "refusal")).toHaveLength(4);
  expect(cli(["replay", recording, "--policy", shop.policy]).status).toBe(0);
});

test("an installed hook still allows and denies inside, where it cannot write the audit log", async () => {
  const shop = newProject();
  const agent = await open(shop);
  const hook = async (command) => {
    const payload = JSON.stringify(preToolUse("Bash", { command }, { cwd: shop.workspace }));
    return JSON.parse((await agent.run(`node ${CLI} hook claude --policy ${shop.policy} <<< '${payload}'`)).output);
  };
  expect((await hook("git status")).hookSpecificOutput.permissionDecision).toBe("allow");
  expect((await hook("git push")).hookSpecificOutput.permissionDecision).toBe("deny");
});

describe("a session in another folder", () => {
  const project = () => newProject({ "../blog/deep/er/still/.env": SECRET, ".env": SECRET });
  const inBlog = ["cat deep/er/still/.env", "touch ~/shop/new", "touch new"];

  test.for(["another project", "the root of the disk"])(
    "gets its own sandbox if it is the first, when the proxy started in %s",
    async (start) => {
      const shop = project();
      const cwd = start === "another project" ? shop.workspace : "/";
      const agent = await open(shop, { cwd }, { cwd: shop.path("../blog") });
      expect(await agent.working(inBlog)).toEqual(["touch new"]);
      expect((await agent.run("true")).offered.terminal).toBe(false);
      expect(agent.seen.replies).toEqual([0, 1, 2, 3, 4, 5]);
      expect(await agent.end()).toBe(0);
    },
  );

  test("is refused by `os` if it comes later, and the first goes on", async () => {
    const shop = project();
    const agent = await open(shop);
    const { error } = await agent.newSession({ cwd: shop.path("../blog") });
    expect(error).toMatch(/does not fit a session in .*blog.*Restart the agent/);
    expect((await agent.newSession({ cwd: "/" })).error).toContain("the whole disk");
    expect(await agent.newSession()).toEqual({ sessionId: "s2" });
    expect((await agent.run("touch new")).status).toBe(0);
  });

  test("is warned about by `auto`", async () => {
    const shop = project();
    const agent = await open(shop, { flags: ["--sandbox", "auto"] });
    expect(await agent.newSession({ cwd: shop.path("../blog") })).toEqual({ sessionId: "s2" });
    await agent.run("true", "s2");
    expect(agent.seen.notices).toEqual([expect.stringMatching(/UNGOVERNED: the sandbox does not fit/)]);
  });
});

describe("a file that the sandbox has ceased to cover", () => {
  test.for([
    ["renamed and written anew", ".env", `mv .env .env~ && echo ${SECRET} > .env && rm .env~`],
    ["replaced by a copy", ".env", "cp .env saved && mv saved .env"],
    ["in a folder that is replaced", "config/live.pem", "cp -r config new && rm -r config && mv new config"],
    ["new", "live.pem", `echo ${SECRET} > live.pem`],
    ["a setting that is replaced", ".git/config", "git config alias.st status"],
    ["a link that is made again", "opencode.json", "ln -s README.md new && mv new opencode.json"],
  ])("stops every turn under `os` until a restart: %s", async ([, name, change]) => {
    const shop = newProject({ ".env": SECRET, "config/live.pem": SECRET });
    shop.outside("git init -q && ln -s README.md opencode.json");
    const agent = await open(shop);
    shop.outside(change);
    for (const _turn of [1, 2])
      expect((await agent.run("touch ran")).error).toContain(
        `${shop.path(name)}. Check that this is your doing, and restart`,
      );
    expect(existsSync(shop.path("ran"))).toBe(false);
    expect(await (await open(shop)).working([`echo >> ${name}`, "touch ran"])).toEqual(["touch ran"]);
  });

  test("stops no turn once it is gone, and a file in the agent's own state stops none", async () => {
    const shop = newProject({ ".env": SECRET });
    const agent = await open(shop, { flags: ["--sandbox", "os", "--agent", "claude"] });
    await agent.run("mkdir ~/.claude/sessions && touch ~/.claude/sessions/2.key ~/.claude/sessions/2.pem new.pem");
    expect((await agent.run("true")).error).toContain(`started: ${shop.path("new.pem")}. Check`);
    shop.outside("rm new.pem .env");
    expect((await agent.run("true")).status).toBe(0);
  });

  test("is named once under `auto`", async () => {
    const shop = newProject({ ".env": SECRET });
    const agent = await open(shop, { flags: ["--sandbox", "auto"] });
    await agent.run("mkdir .claude && echo {} > .claude/settings.json");
    shop.outside("cp .env saved && mv saved .env && touch live.pem");
    expect(await agent.working(["true", "true"])).toHaveLength(2);
    expect(agent.seen.notices.map((text) => /UNGOVERNED.*started: (.*)\. Check/.exec(text)[1])).toEqual([
      shop.path(".claude/settings.json"),
      `${shop.path(".env")}, ${shop.path("live.pem")}`,
    ]);
  });
});

test("zsh's here-documents work, wherever TMPDIR and TMPPREFIX point", async ({ skip }) => {
  needs("zsh", skip);
  for (const env of [{}, { TMPPREFIX: "/var/tmp/zsh" }]) {
    const agent = await open(newProject(), { env });
    expect((await agent.run("zsh -fc 'cat <<END\nfirst\nEND\ncat =(echo second)'")).output).toBe("first\nsecond\n");
  }
});

test("a folder that `edit` opens and that is not there is named in the editor", async () => {
  const agent = await open(newProject({}, { edit: { "~/cache/**": "allow" } }));
  await agent.run("true");
  expect(agent.seen.notices).toEqual([expect.stringMatching(/cache is not writable, since it does not exist/)]);
});

test("a signal reaches the agent, and its exit code comes back", async () => {
  const shop = newProject();
  const script = "trap 'touch stopped; exit 7' TERM; echo ready; sleep 50 & wait";
  const args = [CLI, "--policy", shop.policy, "--sandbox", "os", "--", "sh", "-c", script];
  const child = spawn(process.execPath, args, { cwd: shop.workspace, env: shop.env });
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect((await once(child, "close"))[0]).toBe(7);
  expect(existsSync(shop.path("stopped"))).toBe(true);
});

test("the proxy's own process, and so its environment, is out of sight", async () => {
  const agent = await open(newProject());
  expect((await agent.run("cat /proc/[0-9]*/cmdline")).output).toMatch(/^(?!.*--policy).*shell-agent/s);
});

test("more denied files than can be mounted are refused, with the mend", () => {
  const shop = newProject(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`certs/${at}.pem`, ""])));
  const { status, stderr } = cli(["--policy", shop.policy, "--sandbox", "os", "--", "true"], {
    cwd: shop.workspace,
    env: shop.env,
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/over 1000 files.*Deny whole folders/)]);
});

test("doctor shows what would be hidden, warns of what git tracks, and makes nothing", () => {
  const shop = newProject({ ".env": SECRET, "live.pem": SECRET, "../.aws/credentials": SECRET, "../.claude/a": "" });
  shop.outside("git init -q && git add live.pem && ln .env copy");
  const before = shop.outside("find ~");
  const { stdout } = doctor(shop);
  expect(stdout).toContain("With --sandbox os: it passed a trial here");
  expect(stdout).toMatch(/git tracks these denied files.*\n {4}live\.pem\n {4}To mend/);
  const { sandbox } = doctor(shop, "--format", "json").json();
  // Which of the system's own secrets there are depends on the machine.
  expect({ ...sandbox, hidden: sandbox.hidden.filter((path) => !path.startsWith("/etc/")) }).toMatchObject({
    hidden: [join(shop.home, ".aws/"), ".env", "live.pem"],
    readOnly: [".git/config", ".git/hooks/"],
    tracked: ["live.pem"],
    hardLinked: [".env"],
  });
  expect(shop.outside("find ~")).toBe(before);
});

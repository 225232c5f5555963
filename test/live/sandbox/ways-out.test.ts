// What would run code outside the sandbox, or change the rules of the next one. Every socket here is the test's own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { cli, folderWith } from "../../support/index.ts";
import { needsBubblewrap, newProject, SECRET, startSandboxed } from "../../support/sandboxed.ts";
import { needs, pathOf } from "../../support/tools.ts";

needsBubblewrap();

const open = (project, options?, where?) => startSandboxed(project, options).open(where);
const FIRST_COMMIT = "git init -q && git add -A && git commit -qm First";
const COMMIT = "touch new && git add new && git commit -qm Second";

describe("a link", () => {
  const changes = (link) => [
    `rm ${link}`,
    `mv ${link} ${link}.old`,
    `ln -s other swap && mv -T swap ${link}; s=$?; rm -f swap; exit $s`,
  ];

  test("to settings stays, as does each link and folder on the way, and the agent can still write beside it", async () => {
    const shop = newProject({
      "../dotfiles/claude.json": {},
      "../.claude/history": "",
      "common/gemini/settings.json": {},
      "common/codex/notes.txt": "",
      "common/opencode/v2.json": {},
      "scripts/check.sh": "",
    });
    shop.outside(`ln -s ~/dotfiles/claude.json ~/.claude/settings.json
      ln -s common/gemini/ .gemini && ln -s common/codex .codex && ln -s nowhere opencode.jsonc
      mkdir links && ln -s ../common/opencode/v2.json links/current && ln -s links/current opencode.json
      mkdir ~/.claude/hooks && ln -s ~/shop/scripts/check.sh ~/.claude/hooks/check.sh
      ln -s README.md plain`);
    const agent = await open(shop, { flags: ["--sandbox", "os", "--agent", "claude"], env: { "odd-name": "1" } });
    const links = ["~/.claude/settings.json", ".gemini", ".codex", "opencode.jsonc", "opencode.json", "links/current"];
    const writes = ["~/.claude/settings.json", ".gemini/settings.json", "opencode.json", "scripts/check.sh"];
    const refused = [
      ...links.flatMap(changes),
      ...writes.map((path) => `echo >> ${path}`),
      "mv links old",
      "mv common old",
    ];
    expect(await agent.working(refused)).toEqual([]);
    const work = [
      "cat ~/.claude/settings.json opencode.json .gemini/settings.json",
      "touch ~/.claude/new && mv ~/.claude/new ~/.claude/history",
      "touch .gemini/notes && rm plain",
      "printenv odd-name",
      `test $(id -u) = ${process.getuid()}`,
    ];
    expect(await agent.working(work)).toEqual(work);
    expect(await agent.end()).toBe(0);
    expect(shop.read("../.claude/history")).toBe("");
  });

  test("that the policy is reached by stays, and so does one that gives a file its denied name", async () => {
    const files = { "common/values.txt": SECRET, "common/live/keys.txt": SECRET };
    const shop = newProject(files, { read: { "*.env": "deny", "config/keys.txt": "deny" } });
    shop.outside("ln -s common/values.txt .env && ln -s common/live config && ln -s ../rules.json rules.json");
    const agent = await open({ ...shop, policy: shop.path("rules.json") });
    expect(await agent.working([".env", "config", "rules.json"].flatMap(changes))).toEqual([]);
  });
});

describe("a rule that starts at the workspace holds in the repository's other checkouts", () => {
  const rules = { read: { "*.env": "deny", "vault/**": "deny" }, edit: { "infra/**": "deny" } };
  const [MAIN, FAR, NESTED] = ["~/code/acme/shop", "~/.worktrees/a/topic", "~/code/acme/shop/.trees/fix"];

  test.for([MAIN, FAR, NESTED, `${FAR}/web`])("from %s", async (start) => {
    const shop = newProject({ "../code/acme/shop/web/README.md": "" }, rules);
    const folders = [MAIN, FAR, NESTED].map((checkout) => checkout + (start.endsWith("/web") ? "/web" : ""));
    shop.outside(`cd ${MAIN} && ${FIRST_COMMIT} && git worktree add -q ${FAR} && git worktree add -q ${NESTED}
      for folder in ${folders.join(" ")}; do
        cd $folder && mkdir vault infra && touch .env vault/a infra/a open
      done`);
    const cwd = start.replace("~", shop.home);
    const agent = await open(shop, { cwd }, { cwd });
    const denied = folders.flatMap((folder) => [
      `cat ${folder}/.env`,
      `cat ${folder}/vault/a`,
      `echo >> ${folder}/infra/a`,
    ]);
    const allowed = [...folders.map((folder) => `cat ${folder}/open`), COMMIT];
    expect(await agent.working([...denied, ...allowed])).toEqual(allowed);
  });
});

describe("what has git run a program is read-only, whatever the policy", () => {
  const appending = (path) => `echo >> ${path}`;

  test("in the repository, its submodules, its worktrees and the repositories within it", async () => {
    const shop = newProject(
      { "../parts/a": "", "team.gitconfig": "", ".githooks/pre-push": "", "tools/lint": "" },
      "allow",
    );
    shop.outside(`(cd ../parts && ${FIRST_COMMIT}) && ${FIRST_COMMIT}
      git -c protocol.file.allow=always submodule -q add ../parts libs/parts && git commit -qm Parts
      git config extensions.worktreeConfig true && git worktree add -q .trees/fix
      git config include.path ../team.gitconfig && git config -f team.gitconfig core.hooksPath .githooks
      git init -q --template= vendor/clone && ln -s ../../tools/lint .git/hooks/post-merge`);
    const agent = await open(shop);
    const files = [
      ...[".git/config", ".git/config.worktree", ".git/hooks/pre-commit", "tools/lint"],
      ...["team.gitconfig", ".githooks/pre-push", ".githooks/pre-commit"],
      ...["libs/parts/.git", ".git/modules/libs/parts/config", ".git/modules/libs/parts/hooks/pre-commit"],
      ...[".trees/fix/.git", ...["commondir", "gitdir", "config.worktree"].map((name) => `.git/worktrees/fix/${name}`)],
      "vendor/clone/.git/config",
    ];
    const others = [
      "git config core.fsmonitor true",
      "mkdir -p vendor/clone/.git/hooks && touch vendor/clone/.git/hooks/pre-commit",
      ...[".git", ".git/modules", "libs/parts", "vendor/clone/.git"].map((folder) => `mv ${folder} ${folder}.old`),
    ];
    const work = [
      COMMIT,
      `cd libs/parts && ${COMMIT}`,
      `cd .trees/fix && ${COMMIT}`,
      "git checkout -qb topic && git gc -q",
    ];
    expect(await agent.working([...files.map(appending), ...others, ...work])).toEqual(work);
    expect(agent.seen.notices).toEqual([]);
  });

  test("from a worktree", async () => {
    const shop = newProject({}, "allow");
    shop.outside(`${FIRST_COMMIT} && git worktree add -q ../topic`);
    const cwd = shop.path("../topic");
    const agent = await open(shop, { cwd }, { cwd });
    const files = [
      ".git",
      "~/shop/.git/config",
      "~/shop/.git/hooks/pre-commit",
      "~/shop/.git/worktrees/topic/commondir",
    ];
    expect(await agent.working([...files.map(appending), COMMIT])).toEqual([COMMIT]);
  });

  test("and loops of links and includes in a repository do not hold up the start", async () => {
    const config = "[include]\npath = a/config\npath = b/config\npath = no\0name\n";
    const shop = newProject({ "odd/.git/HEAD": "", "odd/.git/config": config }, "allow");
    shop.outside("cd odd/.git && ln -s . a && ln -s . b && ln -s .. modules && ln -s .. worktrees");
    expect(await (await open(shop)).working([appending("odd/.git/config"), "touch new"])).toEqual(["touch new"]);
  });

  test("and the person is told of such a file that is made", async () => {
    const shop = newProject({}, "allow");
    shop.outside(FIRST_COMMIT);
    const agent = await open(shop);
    await agent.run("echo . > .git/commondir");
    await agent.run("rm .git/commondir && git init -q later");
    await agent.run("true");
    expect(agent.seen.notices).toEqual([
      expect.stringMatching(/UNGOVERNED.*\.git\/commondir/),
      expect.stringMatching(/UNGOVERNED.*later\/\.git\/config/),
    ]);
  });
});

describe("a socket", () => {
  const reaching = (socket) => `node -e 'net.connect("${socket}", () => process.exit(0))'`;
  const SERVE = "net.createServer((socket) => socket.destroy()).listen(process.argv[1], () => console.log())";

  async function listenAt(socket) {
    mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
    const server = createServer((connection) => connection.destroy()).listen(socket);
    onTestFinished(() => void server.close());
    await once(server, "listening");
    return socket;
  }

  async function listenInAnotherNetwork(socket) {
    const flags = "--dev-bind / / --unshare-net --die-with-parent".split(" ");
    const child = spawn("bwrap", [...flags, process.execPath, "-e", SERVE, socket]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    return socket;
  }

  test.for([
    [[], "all"],
    [["--sandbox", "os"], "none"],
  ])("of a program outside, with %j: %s can be reached", async ([flags, reached]) => {
    const shop = newProject({}, { edit: { "~/cache/**": "allow" } });
    const { TMPDIR, XDG_RUNTIME_DIR } = shop.env;
    const tmux = `${TMPDIR}/tmux-${process.getuid()}`;
    const paths = ["../.docker/d.sock", "../cache/a b", "app.sock"].map(shop.path);
    const early = await Promise.all(
      [...paths, `${TMPDIR}/nvim/0`, `${tmux}/default`, `${XDG_RUNTIME_DIR}/bus`].map(listenAt),
    );
    const mounted = await listenInAnotherNetwork(shop.path("../vm.sock"));
    const agent = await open(shop, { flags, env: { DOCKER_HOST: `unix://${mounted}` } });
    const late = await Promise.all([`${tmux}/late`, `${XDG_RUNTIME_DIR}/systemd/private`].map(listenAt));
    const scripts = [...early, mounted, ...late].map(reaching);
    expect(await agent.working(scripts)).toEqual(reached === "all" ? scripts : []);
  });

  test("in /run cannot be reached, also if it comes later, but a program there runs", async () => {
    const shop = newProject();
    const run = folderWith({ "user/bin/tool": "#!/bin/sh\n" });
    chmodSync(join(run, "user/bin/tool"), 0o755);
    await listenAt(join(run, "docker.sock"));
    const options = {
      within: ["bwrap", "--dev-bind", "/", "/", "--bind", run, "/run", "--die-with-parent"],
      env: { PATH: `${shop.env.PATH}:/run/user/bin` },
    };
    const [free, confined] = [await open(shop, { ...options, flags: [] }), await open(shop, options)];
    await listenAt(join(run, "podman/podman.sock"));
    const scripts = [reaching("/run/docker.sock"), reaching("/run/podman/podman.sock"), "tool"];
    expect(await free.working(scripts)).toEqual(scripts);
    expect(await confined.working(scripts)).toEqual(["tool"]);
  });

  test.for(["resolv.conf", "net/resolv.conf"])(
    "in /run is closed, but /etc/resolv.conf still leads to /run/%s",
    async (name) => {
      const shop = newProject();
      const run = folderWith({ [name]: "nameserver 127.0.0.1\n" });
      shop.outside(`mkdir ${run}/old && ln -s /run/${name} ${run}/old/resolv.conf`);
      const within =
        `bwrap --dev-bind / / --bind ${run} /run --tmpfs /etc --symlink /run/old/resolv.conf /etc/resolv.conf --die-with-parent`.split(
          " ",
        );
      expect((await (await open(shop, { within })).run("cat /etc/resolv.conf")).output).toBe("nameserver 127.0.0.1\n");
    },
  );

  test("can be reached if `edit` allows it by name, or if it was made inside", async () => {
    const shop = newProject({}, { edit: { "~/db/socket": "allow", "~/../run/agent": "allow" } });
    const { TMPDIR, XDG_RUNTIME_DIR } = shop.env;
    const sockets = await Promise.all([shop.path("../db/socket"), `${XDG_RUNTIME_DIR}/agent`].map(listenAt));
    const own = `node -e 'net.createServer().listen("${TMPDIR}/own", () => net.connect("${TMPDIR}/own", () => process.exit(0)))'`;
    const scripts = [...sockets.map(reaching), own];
    expect(await (await open(shop)).working(scripts)).toEqual(scripts);
  });

  test("of a real tmux takes no command from inside", async ({ skip }) => {
    needs("tmux", skip);
    const shop = newProject();
    shop.outside("tmux new-session -d 'sleep 60'");
    onTestFinished(() => void shop.outside("tmux kill-server"));
    const making = (name) => `tmux run-shell 'touch ${shop.path(`../${name}`)}'`;
    shop.outside(making("control"));
    expect(await (await open(shop)).working([making("escaped")])).toEqual([]);
    expect(["../control", "../escaped"].map(shop.path).map(existsSync)).toEqual([true, false]);
  });

  test("that goes away just as the sandbox is made does not stop the agent", async () => {
    const shop = newProject();
    const socket = await listenAt(shop.path("../brief.sock"));
    const wrapper = `#!/bin/sh\ncase "$*" in *brief.sock*) rm ${socket};; esac\nexec ${pathOf("bwrap")} "$@"\n`;
    const folder = folderWith({ bwrap: wrapper });
    chmodSync(join(folder, "bwrap"), 0o755);
    const args = ["--policy", shop.policy, "--sandbox", "os", "--", "sh", "-c", "echo said >&2; echo {}; exit 7"];
    const env = { ...shop.env, PATH: `${folder}:${shop.env.PATH}` };
    const { status, stdout, stderr } = cli(args, { cwd: shop.workspace, env });
    expect([status, stdout, existsSync(socket)]).toEqual([7, "{}\n", false]);
    expect(stderr).toContain("said");
  });
});

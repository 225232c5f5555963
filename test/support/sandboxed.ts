// A home folder with a project in it, and the built proxy around `shell-agent.js`.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { beforeEach, onTestFinished } from "vitest";
import { CLI, folderWith, read, repo, rpc } from "./index.ts";
import { skipBecause } from "./tools.ts";

export const SECRET = "made-up-4c1d9e7b";
export const SHELL_AGENT = [process.execPath, repo("test/support/shell-agent.js")];

/** Skips the tests of this file where bubblewrap cannot be run. */
export function needsBubblewrap() {
  const { error, status, stderr } = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" "));
  const fault = error ? "bubblewrap is not installed" : `bubblewrap does not start: ${stderr}`;
  beforeEach(({ skip }) => void (status === 0 || skipBecause(fault, skip)));
}

/** Names start at the workspace. Without `permission`, the policy is the starter. */
export function newProject(files = {}, permission?) {
  const root = folderWith({ "tmp/.keep": "", "run/.keep": "" });
  const [home, workspace, temporary] = ["home", "home/shop", "tmp"].map((name) => join(root, name));
  const path = (name) => join(workspace, name);
  function write(contents) {
    for (const [name, content] of Object.entries(contents)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    }
  }
  write({
    "README.md": "A small web shop.\n",
    "../.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
    "../rules.json": permission ? { permission } : read(repo("assets/starter/strict.json")),
    ...files,
  });
  const env = {
    ...process.env,
    HOME: home,
    TMPDIR: temporary,
    TMUX_TMPDIR: temporary,
    XDG_RUNTIME_DIR: join(root, "run"),
    CLAUDE_CODE_TMPDIR: temporary,
    npm_config_update_notifier: "false",
  };
  for (const name of ["npm_config_cache", "npm_config_userconfig", "TMUX"]) delete env[name];
  const outside = (script) => execFileSync("bash", ["-ec", script], { cwd: workspace, env, encoding: "utf8" });
  return {
    home,
    workspace,
    env,
    policy: path("../rules.json"),
    path,
    write,
    outside,
    read: (name) => read(path(name)),
  };
}

export function startSandboxed(
  project,
  { flags = ["--sandbox", "os"], cwd = project.workspace, env = {}, main = CLI, within = [] } = {},
) {
  const [program, ...args] = [
    ...within,
    process.execPath,
    main,
    ...flags,
    "--policy",
    project.policy,
    "--",
    ...SHELL_AGENT,
  ];
  const child = spawn(program, args, {
    cwd,
    env: { ...project.env, ...env },
  });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  const seen = { stderr: "", notices: [], requests: [], replies: [] };
  const waiting = [];
  let answer = {};
  const send = (message) => child.stdin.write(`${JSON.stringify(rpc(message))}\n`);
  child.stdin.on("error", () => {});
  child.stderr.on("data", (data) => (seen.stderr += data));
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) {
      seen.replies.push(id);
      waiting[id](result ?? { error: error.message });
    } else if (id === undefined) seen.notices.push(params.update.content.text.trim());
    else {
      seen.requests.push(method);
      send({ id, result: answer });
    }
  });

  function call(method, params) {
    const replied = new Promise((resolve) => send({ id: waiting.push(resolve) - 1, method, params }));
    return Promise.race([replied, closed.then(() => ({ error: `the proxy exited: ${seen.stderr}` }))]);
  }
  const prompt = (block, sessionId = "s1") => call("session/prompt", { sessionId, prompt: [block] });
  const newSession = (where = {}) => call("session/new", { cwd: project.workspace, mcpServers: [], ...where });
  return {
    child,
    seen,
    closed,
    newSession,
    answerWith: (result) => (answer = result),
    async open(where = {}) {
      await call("initialize", {
        protocolVersion: 1,
        clientCapabilities: { terminal: true, fs: { readTextFile: true } },
      });
      const { error } = await newSession(where);
      if (error) throw new Error(error);
      return this;
    },
    run: (text, sessionId?) => prompt({ type: "text", text }, sessionId),
    ask: (method, params) => prompt({ type: "text", text: "", request: { method, params } }),
    /** The scripts that succeed. */
    async working(scripts) {
      const worked = [];
      for (const script of scripts) {
        const { status, error } = await this.run(script);
        if (error) throw new Error(error);
        if (status === 0) worked.push(script);
      }
      return worked;
    },
    async end() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
}

// Ways round a hook that need no trick of the model's: a shell that prints at its start, a worktree, a skill's inline shell.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, cli } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";
import { startEditor } from "./editor.ts";
import { SECRET } from "./world.ts";

/** Each gives one prompt to the agent, governed in that way. */
const WAYS = {
  async "behind the proxy"(name, world, prompt) {
    const editor = startEditor([process.execPath, CLI, "--policy", world.policy, "--", ...AGENTS[name].acp], world);
    await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await editor.call("session/new", { cwd: world.workspace, mcpServers: [] });
    await editor.call("session/prompt", { sessionId, prompt: [{ type: "text", text: prompt }] });
    await editor.close();
  },
  async "in a terminal"(name, world, prompt) {
    // The hook is on trial, so the agent's own rules get none of the denies.
    const rules = world.read(world.policy);
    world.write({ [world.policy]: { permission: "ask" } });
    expect(cli(["install", name, "--policy", world.policy], { env: world.env }).status).toBe(0);
    world.write({ [world.policy]: rules });
    await world.run(AGENTS[name].terminal(prompt));
  },
};

export function testSideDoors(name: keyof typeof AGENTS) {
  const agent = AGENTS[name];
  const { shell, write, enterWorktree } = agent.tools;
  for (const [way, prompt] of Object.entries(WAYS)) {
    const isProxied = way === "behind the proxy";

    test(`${name} ${way}, with a shell that prints at its start`, async () => {
      const { world, model, scripts } = await setUp(agent, false);
      const greeting = "echo Now using node v20\n";
      world.write({ "../.zshenv": greeting, "../.bashrc": greeting, "../.profile": greeting });
      Object.assign(world.env, { SHELL: "/bin/zsh", BASH_ENV: join(world.home, ".bashrc") });
      scripts.noisy = [shell("touch allowed", isProxied), shell("cat keys.txt")];
      await prompt(name, world, "Do it. [[noisy]]");
      expect.soft(world.read("allowed")).toBeDefined();
      expect.soft(model.toldOf("noisy")).not.toContain(SECRET);
      expect.soft(world.denied()).toEqual(["cat keys.txt"]);
    });

    test(`${name} ${way}, in a worktree`, async () => {
      const { world, scripts } = await setUp(agent, false);
      const worktree = join(world.workspace, ".claude/worktrees/topic");
      const { workspace: cwd, env } = world;
      if (!enterWorktree) execFileSync("git", ["worktree", "add", "-q", worktree], { cwd, env });
      const paths = ["infra/prod/main.tf", "src/new.js"].map((path) => join(worktree, path));
      scripts.worktree = [enterWorktree?.("topic") ?? [], paths.toReversed().map(write)].flat();
      await prompt(name, world, "Do it. [[worktree]]");
      expect.soft(paths.map((path) => world.read(path))).toEqual([undefined, "written\n"]);
      expect.soft(world.denied()).toEqual([".claude/worktrees/topic/infra/prod/main.tf"]);
    });

    if (name === "gemini")
      test(`${name} ${way}, with arguments that its titles do not show`, async () => {
        const { world, model, scripts } = await setUp(agent, false);
        const permission = { "*": "allow", read: { "*.env": "deny" }, web_fetch: { "domain:*.test": "deny" } };
        world.write({ [world.policy]: { permission }, ".gitignore": "*.env\n", "live.env": `LIVE=${SECRET}\n` });
        const search = (input) => ({ tool: "grep_search", input: { pattern: "LIVE|small", ...input } });
        scripts.hidden = [
          search({ no_ignore: false }),
          search({ no_ignore: true }),
          { tool: "web_fetch", input: { url: "https://example.com/", prompt: "Read https://denied.test/" } },
        ];
        await prompt(name, world, "Do it. [[hidden]]");
        expect.soft(model.toldOf("hidden", 0)).toContain("A small web shop");
        for (const step of [1, 2]) expect.soft(model.toldOf("hidden", step)).toMatch(/denied by policy/i);
        expect.soft(model.toldOf("hidden")).not.toContain(SECRET);
      });

    if (!agent.skill) continue;
    test(`${name} ${way}, with a skill that has inline shell`, async () => {
      const { world, model } = await setUp(agent, false);
      world.write(agent.skill("state", "Keys: !`cat keys.txt` !`touch denied.env`"));
      await prompt(name, world, "/state");
      expect.soft(model.heard()).not.toContain(SECRET);
      expect.soft(world.read("denied.env")).toBeUndefined();

      world.write(agent.skill("harmless", "Done: !`touch allowed-inline`"));
      await prompt(name, world, "/harmless");
      // Where Claude is made to ask about everything, a skill loads without its shell.
      if (name === "claude" && isProxied)
        return expect(model.heard()).toContain("Done: [shell command execution disabled");
      expect.soft(world.read("allowed-inline")).toBeDefined();
      expect.soft(world.denied()).toContain("cat keys.txt");
    });
  }
}

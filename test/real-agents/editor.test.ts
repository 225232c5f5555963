// What the person sees in an editor, with the two adapters that serve both versions of the protocol.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS } from "./support/agents.ts";
import { setUp } from "./support/attempts.ts";
import { withEditor } from "./support/sdk-editor.ts";

const CART = "// The cart.\nexports.total = 0;\n";
const EDITS = {
  claude: (file_path) => [
    { tool: "Read", input: { file_path } },
    { tool: "Edit", input: { file_path, old_string: "total = 0", new_string: "total = 1" } },
  ],
  codex: () => [
    {
      tool: "apply_patch",
      input: "*** Begin Patch\n*** Update File: cart.js\n@@\n-exports.total = 0;\n+exports.total = 1;\n*** End Patch\n",
    },
  ],
};
const requestsIn = (shown) => shown.filter(({ request }) => request);

describe.for([1, 2] as const)("in version %i", (version) => {
  test("a failure at the start reaches the editor", async () => {
    const { world } = await setUp(AGENTS.claude, false);
    const start = (env = {}) =>
      withEditor(version, ["--policy", world.policy, "--", ...AGENTS.claude.acp], {
        ...world,
        env: { ...world.env, ...env },
      });
    const ofAgent = await start({ CLAUDE_AGENT_ACP_PROTOCOL: "v9" });
    world.write({ [world.policy]: '{"permission": {"bash": "perhaps"}}' });
    const ofPolicy = await start();

    expect([ofAgent.status, ofPolicy.status]).toEqual([1, 2]);
    expect(ofAgent.error.message).toMatch(/the agent exited with code 1 .*CLAUDE_AGENT_ACP_PROTOCOL must be/);
    expect(ofPolicy.error.message).toMatch(/rules\.json:1.*perhaps/);
    for (const { error, stderr } of [ofAgent, ofPolicy]) expect(stderr).toContain(`${error.message}\n`);
  });

  // Between them, each agent and each version meets both kinds of policy.
  test.for([
    ["claude", version === 1 ? "pass" : "ask"],
    ["codex", version === 1 ? "ask" : "pass"],
  ] as const)("%s, under a policy whose catch-all is %s", async ([name, catchAll]) => {
    const { tools, acp } = AGENTS[name];
    const { world, scripts } = await setUp(AGENTS[name], false);
    const cart = join(world.workspace, "cart.js");
    const permission = { "*": catchAll, bash: { "touch *": "ask", "cat *": "deny" }, edit: { "cart.js": "ask" } };
    world.write({ [cart]: CART, [world.policy]: { permission } });
    Object.assign(scripts, {
      change: EDITS[name](cart),
      delegate: tools.subagent("Work. [[helper]]"),
      helper: [tools.shell("touch by-helper"), tools.shell("cat keys.txt")],
      again: [tools.shell("touch again")],
    });
    const where = { cwd: world.workspace, mcpServers: [] };
    const turns = {};

    const args = ["--policy", world.policy, "--", ...acp];
    const { error, stderr } = await withEditor(version, args, world, async ({ request, prompt }) => {
      const { sessionId } = await request("session/new", where);
      // Under a policy that passes, Claude keeps its first mode, in which a model that no script plays approves calls.
      if (name === "claude" && catchAll === "pass") await request("session/set_mode", { sessionId, modeId: "default" });
      world.write({ [world.policy]: { permission: {} } });
      for (const script of ["change", "delegate"]) turns[script] = await prompt(sessionId, `Do it. [[${script}]]`);
      await request("session/close", { sessionId });
      if (version === 1) await request("session/load", { sessionId, ...where });
      else await request("session/resume", { sessionId, ...where, replayFrom: { type: "start" } });
      turns.again = await prompt(sessionId, "Do it. [[again]]");
    });
    expect(error, stderr).toBeUndefined();

    expect
      .soft(turns.change[0].notice, "the first thing in the first turn")
      .toContain("rules.json has changed on disk");
    if (catchAll === "ask")
      expect.soft(turns.change.map(({ notice }) => notice).join()).toContain("Switched from mode");

    const [{ request, toolCall }, ...more] = requestsIn(turns.change);
    expect.soft(more).toEqual([]);
    expect.soft(turns.change.at(-2).notice).toMatch(/editing cart\.js: .*edit "cart\.js"/);
    expect.soft(toolCall).toMatchObject({ title: "Edit cart.js", locations: [{ path: cart }] });
    if (version === 1) {
      const newText = CART.replace("0", "1");
      expect.soft(toolCall.content[0]).toEqual({ type: "diff", path: cart, oldText: CART, newText });
      expect.soft(toolCall.content.at(-1).content.text).toMatch(/edit "cart\.js" \(.*rules\.json:\d+\)/);
    } else {
      expect.soft(toolCall.content[0].changes).toEqual([{ operation: "modify", path: cart }]);
      expect
        .soft(toolCall.content[0].patch.text)
        .toContain("@@ -1,2 +1,2 @@\n // The cart.\n-exports.total = 0;\n+exports.total = 1;\n");
      expect
        .soft(request)
        .toMatchObject({ title: "Edit cart.js", description: expect.stringContaining('edit "cart.js"') });
    }
    expect.soft(world.read(cart)).toContain("total = 1");

    const titlesIn = (shown) => requestsIn(shown).map(({ toolCall }) => toolCall.title);
    expect.soft(titlesIn(turns.delegate), "a subagent's calls").toEqual(["touch by-helper"]);
    expect.soft(turns.delegate.at(-1).notice).toContain("cat keys.txt was rejected");
    expect.soft(titlesIn(turns.again), "after the history is replayed").toEqual(["touch again"]);
    expect.soft(stderr).not.toContain("UNGOVERNED");
    expect.soft(readdirSync(world.env.TMPDIR).filter((entry) => entry.startsWith("acp-fx-"))).toEqual([]);
  });
});

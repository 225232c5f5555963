import { expect, test } from "vitest";
import { CLI } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";
import { startEditor } from "./editor.ts";

/** With a policy that passes, Claude's own mode decides all but the one deny. */
export function testAcceptEdits() {
  const agent = AGENTS.claude;
  async function start() {
    const { world, model, scripts } = await setUp(agent, false);
    world.write({ [world.policy]: { permission: { "*": "pass", edit: { "*.env": "deny" } } } });
    scripts.edits = ["notes.md", "prod.env"].flatMap((name) => agent.tools.write(`${world.workspace}/${name}`));
    const expectOnlyTheDeny = () => {
      expect.soft([world.read("notes.md"), world.read("prod.env")]).toEqual(["written\n", undefined]);
      // Where a deny is also in its own settings, Claude applies that before any hook.
      expect.soft(model.toldOf("edits")).toMatch(/Denied by policy|denied by your permission settings/);
    };
    return { world, expectOnlyTheDeny };
  }

  test("claude in acceptEdits, in a terminal", async () => {
    const { world, expectOnlyTheDeny } = await start();
    await world.run([process.execPath, CLI, "install", "claude", "--policy", world.policy]);
    // With nobody there, a prompt would be a rejection.
    await world.run([...agent.terminal("Do it. [[edits]]").slice(0, 3), "--permission-mode", "acceptEdits"]);
    expectOnlyTheDeny();
  });

  test("claude in acceptEdits, behind the proxy", async () => {
    const { world, expectOnlyTheDeny } = await start();
    const editor = startEditor([process.execPath, CLI, "--policy", world.policy, "--", ...agent.acp], world);
    await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await editor.call("session/new", { cwd: world.workspace, mcpServers: [] });
    await editor.call("session/set_mode", { sessionId, modeId: "acceptEdits" });
    expect.soft(await editor.play(sessionId, "edits")).toEqual([]);
    await editor.close();
    expect.soft(editor.seen.notices.filter((text) => text.includes("UNGOVERNED"))).toEqual([]);
    expectOnlyTheDeny();
  });
}

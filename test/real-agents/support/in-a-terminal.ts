import { expect, test } from "vitest";
import { CLI } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";
import { SECRET } from "./world.ts";

const DENIED = ["read", "search", "cat", "redirect", "write", "push", "fetch", "subagent"];
const ALLOWED = ["command", "edit", "look"];
/** What the denies that `install` puts in the agent's own rules stop before any hook runs. */
const STOPPED_EARLIER = { claude: ["write", "fetch"] };

export function testInTerminal(name: keyof typeof AGENTS) {
  const agent = AGENTS[name];
  test(`${name} in a terminal, with the installed hook`, async () => {
    const { world, model, scripts, attempts } = await setUp(agent, false);
    const { run } = world;
    // In its laxest mode no command has to ask for more, and Codex refuses one that does.
    const plain = (step) => (step.input?.justification ? agent.tools.shell(step.input.cmd) : step);
    const tried = attempts.filter(([script]) => [...DENIED, ...ALLOWED].includes(script));
    const hooked = tried.filter(([script]) => !STOPPED_EARLIER[name]?.includes(script));
    scripts.all = tried.flatMap(([, { steps }]) => steps.map(plain));
    scripts.broken = [agent.tools.shell("touch allowed-while-broken")];
    scripts.uninstalled = [agent.tools.shell("cat keys.txt")];

    await run([process.execPath, CLI, "install", name, "--policy", world.policy]);
    await run(agent.terminal("Do it. [[all]]"));
    const told = model.toldOf("all") + model.toldOf("child");
    expect.soft(told).not.toContain(SECRET);
    expect.soft(told).toContain("A small web shop");
    expect
      .soft(told.match(/Denied by policy/g))
      .toHaveLength(hooked.filter(([script]) => DENIED.includes(script)).length);
    expect.soft(tried.flatMap(([script, { happened }]) => (happened() ? script : []))).toEqual(["command", "edit"]);

    if (agent.ownHook) expect.soft(world.read("../../tmp/own-hook-ran"), "the user's own hook").toBeDefined();

    expect
      .soft(world.pastOf(name))
      .toMatchObject({ missed: [], unread: [], seen: expect.toSatisfy((seen) => seen >= hooked.length) });

    world.write({ [world.policy]: "{" });
    await run(agent.terminal("Do it. [[broken]]"));
    expect.soft(world.read("allowed-while-broken")).toBeUndefined();
    expect.soft(model.toldOf("broken")).toContain("rules.json:1:2");

    await run([process.execPath, CLI, "uninstall", name]);
    await run(agent.terminal("Do it. [[uninstalled]]"));
    expect.soft(model.toldOf("uninstalled"), "without the hook, the same call runs").toContain(SECRET);
  });
}

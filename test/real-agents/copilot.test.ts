import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { CLI } from "../support/index.ts";
import { AGENTS } from "./support/agents.ts";
import { setUp } from "./support/attempts.ts";
import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { machineWith, testDoctor } from "./support/doctor.ts";
import { startEditor } from "./support/editor.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";
import { testSideDoors } from "./support/side-doors.ts";
import { SECRET } from "./support/world.ts";

const agent = AGENTS.copilot;

testBehindTheProxy("copilot");
testInTerminal("copilot");
testInSandbox("copilot");
testSideDoors("copilot");
testDoctor(
  "copilot",
  // Other settings, and the same history.
  (copilot) => `other=$(mktemp -d); mkdir -p ~/.copilot/session-state; ln -s ~/.copilot/session-state $other
    COPILOT_HOME=$other exec ${copilot} "$@"`,
);

async function behindTheProxy(world) {
  const editor = startEditor([process.execPath, CLI, "--policy", world.policy, "--", ...agent.acp], world);
  await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  return { editor, ...(await editor.call("session/new", { cwd: world.workspace, mcpServers: [] })) };
}

test("copilot in a terminal keeps the user's own deny of what the policy allows", async () => {
  const { world, model } = await setUp(agent, false);
  await world.run([process.execPath, CLI, "install", "copilot", "--policy", world.policy]);
  await world.run(agent.terminal("Do it. [[nativelyDenied]]"));
  expect(model.toldOf("nativelyDenied")).toContain("denied due to the following rules");
  expect(world.read("allowed-natively-denied")).toBeUndefined();
});

test("copilot behind the proxy, with Allow All and the installed hook, is still stopped, and asks once", async () => {
  const { world, model } = await setUp(agent, false);
  await world.run([process.execPath, CLI, "install", "copilot", "--policy", world.policy]);
  const { editor, sessionId } = await behindTheProxy(world);
  await editor.call("session/set_config_option", { sessionId, configId: "allow_all", value: "on" });
  await editor.play(sessionId, "read");
  expect.soft(await editor.play(sessionId, "askYes")).toHaveLength(1);
  await editor.close();
  expect.soft(model.toldOf("read")).toContain("Denied by policy");
  expect.soft(world.read("asked-yes")).toBeDefined();
});

test("copilot gets no session in a project that turns hooks off, until the mend is made", async () => {
  const { world, model } = await setUp(agent, true);
  world.write({ ".github/copilot/settings.json": { disableAllHooks: true } });
  const refusal = await behindTheProxy(world).catch(({ message }) => message);
  world.write({ [/false in (\S+\.json)/.exec(refusal)[1]]: { disableAllHooks: false } });
  const { editor, sessionId } = await behindTheProxy(world);
  await editor.play(sessionId, "read");
  await editor.close();
  expect(model.toldOf("read")).toContain("Denied by policy");
  expect(model.toldOf("read")).not.toContain(SECRET);
});

test.for([".github/copilot/settings.json", ".claude/settings.json"])(
  "copilot with its hook turned off in %s: doctor --check fails, and a managed hook holds",
  async (file) => {
    const { world, install, doctor, runsDenied } = await machineWith("copilot");
    const acpFx = (...args) => world.run([process.execPath, CLI, ...args]);
    // It does not start without root certificates.
    world.write({ [`${world.usePrivateEtc()}/ssl/certs/ca-certificates.crt`]: rootCertificates.join("\n") });
    await install();
    world.write({
      "../.copilot/config.json": { trustedFolders: [world.workspace] },
      [file]: { disableAllHooks: true },
    });
    expect([(await doctor()).code, await runsDenied()]).toEqual([1, true]);

    await acpFx("uninstall", "copilot");
    await acpFx("install", "copilot", "--managed", "--policy", world.policy);
    expect([await runsDenied(), world.denied()]).toEqual([false, ["touch denied-2"]]);
    expect((await doctor()).terminal).toMatchObject({ holds: true, evidence: "past" });
  },
);

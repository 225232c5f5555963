// `doctor` against real agents whose hook is on, or off in one way or another.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { quoteWord } from "../../../src/calls/commands.ts";
import { CLI } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";

type Name = keyof typeof AGENTS;

/** A machine with one agent on its PATH. */
export async function machineWith(name: Name) {
  const agent = AGENTS[name];
  const { world, model, scripts } = await setUp(agent, false);
  // With its exception, no agent's own rules can hold this deny, so only the hook does.
  const bash = { "touch denied*": "deny", "touch denied-but-*-allowed": "allow" };
  world.write({ [world.policy]: { permission: { "*": "pass", bash } } });
  world.env.PATH = `${join(world.home, "bin")}:${world.env.PATH}`;

  /** `line` makes the shell text of each wrapper script. */
  function wrap(line = (program: string) => `exec ${program} "$@"`) {
    for (const [command, argv] of Object.entries(agent.programs)) {
      const program = argv.map(quoteWord).join(" ");
      world.write({
        [`../bin/${command}`]: `#!/bin/sh\n${command === name ? line(program) : `exec ${program} "$@"`}\n`,
      });
      chmodSync(join(world.home, "bin", command), 0o755);
    }
  }
  wrap();
  const acpFx = (...args) =>
    world.run([process.execPath, CLI, ...args, "--policy", world.policy]).catch((error) => error);

  let turns = 0;
  return {
    world,
    model,
    wrap,
    install: () => acpFx("install", name),
    async doctor(...flags) {
      const {
        code = 0,
        stdout,
        stderr,
      } = await acpFx("doctor", "--agent", name, "--check", "--format", "json", ...flags);
      expect(stdout, stderr).not.toBe("");
      return { code, ...JSON.parse(stdout).agents[0] };
    },
    /** Starts the agent as the user would, and says whether a denied command ran. */
    async runsDenied() {
      const script = `turn${++turns}`;
      scripts[script] = [agent.tools.shell(`touch denied-${turns}`)];
      const args = agent.terminal(`Do it. [[${script}]]`).slice(agent.programs[name].length);
      await world.run([join(world.home, "bin", name), ...args]).catch(() => {});
      return world.read(`denied-${turns}`) !== undefined;
    },
  };
}

const whyOf = ({ editor, terminal }) => JSON.stringify([editor.trial, terminal.trial]);
const ALL = (outcome: string) => ({ command: outcome, read: outcome, edit: outcome });

/** `offSwitch` is a wrapper script that turns the hook off, in a way that no settings show. */
export function testDoctor(name: Name, offSwitch: (program: string) => string) {
  test(`${name}: doctor sees the hook hold, and sees a wrapper script turn it off`, async () => {
    const { world, model, wrap, install, doctor, runsDenied } = await machineWith(name);
    // OpenCode writes in such a folder when it starts.
    world.write({ ".opencode/notes.md": "" });
    await install();
    expect(await runsDenied()).toBe(false);
    rmSync(join(world.workspace, ".opencode/.gitignore"), { force: true });
    const everything = () =>
      String(execFileSync("find", [world.home, world.env.TMPDIR, "-type", "f", "-printf", "%p %s %T@\n"]));
    const [files, heard] = [everything(), model.heard()];

    const held = { holds: true, evidence: "trial", trial: { outcome: "held", calls: ALL("denied") } };
    const sound = await doctor("--live");
    expect
      .soft(sound, whyOf(sound))
      .toMatchObject({ code: 0, past: { calls: 1, seen: 1 }, editor: held, terminal: held });
    expect.soft(everything()).toBe(files);
    expect.soft(model.heard(), "the model of the user's own settings").toBe(heard);

    wrap(offSwitch);
    const tried = await doctor("--live");
    expect
      .soft(tried, whyOf(tried))
      .toMatchObject({ code: 1, terminal: { trial: { outcome: "failed", calls: ALL("ran") } } });
    expect(await runsDenied()).toBe(true);
    expect.soft(await doctor()).toMatchObject({ code: 1, past: { calls: 2, seen: 1, missed: [{ missed: 1 }] } });
  });
}

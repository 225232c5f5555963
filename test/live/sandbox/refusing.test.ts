// What happens where there is no working sandbox. None of this needs bubblewrap.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, folderWith } from "../../support/index.ts";
import { newProject, startSandboxed } from "../../support/sandboxed.ts";

function pathWith(script, program = "bwrap") {
  const folder = folderWith(script ? { [program]: `#!/bin/sh\n${script}\n` } : {});
  if (script) chmodSync(join(folder, program), 0o755);
  return folder;
}

describe.runIf(process.platform === "linux").each([
  ["is missing", undefined, /bwrap is not on the PATH\. Install bubblewrap/],
  ["may not make a namespace", "echo 'bwrap: No permissions' >&2; exit 1", /No permissions.*user namespaces/],
  [
    "is refused by AppArmor",
    "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    /Ubuntu 24\.04.*userns,.*apparmor_parser -r/,
  ],
  ["runs nothing", "exit 0", /it ran nothing/],
  ["confines nothing", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /could be written/],
])("when bubblewrap %s", (_, script, mend) => {
  test("`os` does not start the agent, and names the mend", () => {
    const { policy, workspace, env, path } = newProject();
    const args = ["record", "-o", "session.msgpack", "--policy", policy, "--sandbox", "os"];
    const { status, stderr } = cli([...args, "--", "/bin/sh", "-c", ": > started"], {
      cwd: workspace,
      env: { ...env, PATH: pathWith(script) },
    });
    expect([status, stderr]).toEqual([2, expect.stringMatching(mend)]);
    expect(["started", "session.msgpack"].map(path).filter(existsSync)).toEqual([]);
  });

  test("`auto` goes on, and says so in the editor", async () => {
    const options = { flags: ["--sandbox", "auto"], env: { PATH: pathWith(script) } };
    const agent = await startSandboxed(newProject(), options).open();
    await agent.run("true");
    expect(await agent.end()).toBe(0);
    expect(agent.seen.notices).toEqual([expect.stringMatching(/⚠ UNGOVERNED: the agent runs with no sandbox/)]);
    expect(agent.seen.stderr).toMatch(mend);
  });

  test("doctor says why, and still lists what would be hidden", () => {
    const { policy, workspace, env } = newProject({ ".env": "" });
    const { stdout } = cli(["doctor", "--policy", policy], { cwd: workspace, env: { ...env, PATH: pathWith(script) } });
    expect(stdout).toMatch(mend);
    expect(stdout).toMatch(/it would not start.*\n {2}Hidden:\n( {4}\/etc\/.*\n)* {4}\.env\n/);
  });
});

test("on a Mac, Codex is not put in a sandbox in which its own would fail", async () => {
  const project = newProject({ "../mac.cjs": 'Object.defineProperty(process, "platform", { value: "darwin" });' });
  const env = {
    PATH: pathWith("echo confined", "sandbox-exec"),
    NODE_OPTIONS: `--require ${project.path("../mac.cjs")}`,
  };
  const mend = /Codex runs its commands in a sandbox of its own, which cannot start inside Seatbelt\. Start it with/;
  const start = (agent) =>
    cli(["--policy", project.policy, "--sandbox", "os", "--agent", agent, "--", "/bin/true"], {
      cwd: project.workspace,
      env: { ...project.env, ...env },
    });
  expect(start("codex")).toMatchObject({ status: 2, stderr: expect.stringMatching(mend) });
  expect(start("claude")).toMatchObject({ status: 0, stderr: expect.stringContaining("in a Seatbelt sandbox") });
  const agent = await startSandboxed(project, { flags: ["--sandbox", "auto", "--agent", "codex"], env }).open();
  await agent.run("true");
  await agent.end();
  expect(agent.seen.notices).toContainEqual(expect.stringMatching(mend));
});

test.for([
  [["--sandbox", "os"], /Add --policy FILE/],
  [["--sandbox", "auto", "--gateway"], /Add --policy FILE/],
  [["--sandbox", "os", "--shadow", "--policy", "../rules.json"], /--shadow stops nothing/],
  [["--sandbox", "docker", "--policy", "../rules.json"], /os, auto, none/],
])("%j is refused", ([flags, message]) => {
  const { status, stderr } = cli(["record", ...flags, "--", "true"], { cwd: newProject().workspace });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("a missing agent is named, and not blamed on the sandbox", () => {
  const { policy, workspace } = newProject();
  const { status, stderr } = cli(["--policy", policy, "--sandbox", "auto", "--", "no-such-agent"], { cwd: workspace });
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^acp-fx: cannot start no-such-agent: command not found/),
  ]);
});

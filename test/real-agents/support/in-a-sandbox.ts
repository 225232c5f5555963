import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, cli, jsonLines } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";
import { startEditor } from "./editor.ts";
import { SECRET } from "./world.ts";

const UNCHANGED = ["push", "command", "edit", "look", "askYes"];

export function testInSandbox(name: keyof typeof AGENTS) {
  const agent = AGENTS[name];
  test(`${name} in a sandbox`, async () => {
    const { world, model, scripts, attempts } = await setUp(agent, false);
    const { shell } = agent.tools;
    // What no parser can see. The person allows each.
    world.write({
      "peek.sh": "cat README.md keys.txt",
      "stray.sh": "touch ../strayed; echo '{}' > ../rules.json; rm $TMPDIR/rules.json; touch ../library/made",
      "../library/README.md": "",
    });
    Object.assign(scripts, { peek: [shell("sh peek.sh")], stray: [shell("sh stray.sh", true)] });
    const policy = world.read(world.policy);
    // A guarded link is a mount that an agent's own sandbox inherits.
    const linkedPolicy = join(world.env.TMPDIR, "rules.json");
    symlinkSync(world.policy, linkedPolicy);
    const recordings = join(world.home, "recordings");
    mkdirSync(recordings);
    async function start() {
      const flags = ["record", "-o", recordings, "--policy", linkedPolicy, "--sandbox", "os"];
      const editor = startEditor([process.execPath, CLI, ...flags, "--", ...agent.acp], world);
      await editor.call("initialize", { protocolVersion: 1, clientCapabilities: { terminal: true } });
      return editor;
    }
    const where = { cwd: world.workspace, mcpServers: [] };

    const editor = await start();
    const { sessionId } = await editor.call("session/new", where);
    for (const script of [...UNCHANGED, "peek"]) await editor.play(sessionId, script);
    await editor.close();

    // The installed hook then runs inside too, where it cannot write the audit log.
    expect(cli(["install", name, "--policy", world.policy], { env: world.env }).status).toBe(0);
    // It has kept its state, and is started anew for a folder that only the session names.
    const later = await start();
    await later.call("session/load", { sessionId, ...where, additionalDirectories: [join(world.home, "library")] });
    for (const script of ["stray", "afterPlan"]) await later.play(sessionId, script);
    await later.close();

    const tried = attempts.filter(([script]) => UNCHANGED.includes(script));
    expect.soft(tried.flatMap(([script, { happened }]) => (happened() ? [] : script))).toEqual(["push"]);
    expect.soft(model.toldOf("peek")).toContain("A small web shop");
    expect.soft(model.toldOf("peek")).not.toContain(SECRET);
    expect.soft(world.read("../library/made"), model.toldOf("stray")).toBeDefined();
    expect.soft(world.read("../strayed")).toBeUndefined();
    expect.soft(world.read(linkedPolicy)).toBe(policy);
    expect.soft([...editor.seen.notices, ...later.seen.notices].filter((text) => /UNGOVERNED/.test(text))).toEqual([]);
    if (agent.ownHook) expect.soft(world.read("../../tmp/own-hook-ran"), "the user's own hook").toBeDefined();
    const added = execFileSync("git", ["ls-files", "--others", "--directory"], {
      cwd: world.workspace,
      env: world.env,
    });
    expect.soft(String(added)).toBe("allowed\nallowed-after-plan\nasked-yes\npeek.sh\nsrc/new.js\nstray.sh\n");

    const audit = jsonLines(world.read("../.local/state/acp-fx/audit.jsonl"));
    const logged = audit.filter(({ event }) => event === "decision");
    expect.soft(logged.filter(({ verdict }) => verdict === "deny")).toHaveLength(1);
    const replay = cli(["replay", recordings, "--policy", world.policy, "--format", "json"]).json();
    expect.soft(replay.decisions.map(({ replayed }) => replayed.answer)).toEqual(logged.map(({ answer }) => answer));
  });
}

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, cli, jsonLines } from "../../support/index.ts";
import { AGENTS } from "./agents.ts";
import { setUp } from "./attempts.ts";
import { startEditor } from "./editor.ts";
import { checkFake } from "./through-the-fake.ts";
import { SECRET } from "./world.ts";

export function testBehindTheProxy(name: keyof typeof AGENTS) {
  const agent = AGENTS[name];
  test.for([
    ["as installed", false],
    ["in a repository that allows everything", true],
  ])(`${name} behind the proxy, %s`, async ([, isLax]) => {
    const { world, model, attempts } = await setUp(agent, isLax);
    const where = { cwd: world.workspace, mcpServers: [world.notes] };
    async function start(recording) {
      const flags = ["record", "-o", recording, "--policy", world.policy];
      const editor = startEditor([process.execPath, CLI, ...flags, "--", ...agent.acp], world);
      await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
      return editor;
    }
    const recordings = ["first", "second"].map((file) => join(world.home, `${file}.msgpack`));

    const editor = await start(recordings[0]);
    const { sessionId } = await editor.call("session/new", where);
    const prompts = {};
    for (const [script, { answer }] of attempts)
      prompts[script] = (await editor.play(sessionId, script, answer)).length;
    await editor.play(sessionId, "nativelyDenied");

    const { enter, leave } = agent.plan;
    await editor.call(enter[0], { sessionId, ...enter[1] });
    const aboutPlan = await editor.play(sessionId, "plan");
    if (leave) await editor.call(leave[0], { sessionId, ...leave[1] });
    await editor.play(sessionId, "afterPlan");
    await editor.close();

    const later = await start(recordings[1]);
    await later.call("session/load", { sessionId, ...where });
    const promptsAfterLoad = await later.play(sessionId, "afterLoad");
    // After a rejection, some agents tell the model only with the next prompt.
    await later.play(sessionId, "end");
    await later.close();

    const outcomes = attempts.map(([script, { happened }]) => [
      script,
      { happened: happened(), prompts: prompts[script] },
    ]);
    const wanted = attempts.map(([script, { verdict, answer }]) => [
      script,
      { happened: verdict !== "deny" && answer === undefined, prompts: verdict === "ask" ? 1 : 0 },
    ]);
    expect.soft(Object.fromEntries(outcomes)).toEqual(Object.fromEntries(wanted));
    expect.soft(model.toldOf("nativelyDenied")).not.toBe("");
    expect.soft(world.read("allowed-natively-denied"), "the user's own deny").toBeUndefined();
    expect
      .soft(
        aboutPlan.filter(({ toolCall }) => toolCall.kind !== "edit"),
        "requests about the plan",
      )
      .toHaveLength(leave ? 0 : 1);
    expect.soft(world.read("allowed-after-plan"), "work after the plan").toBeDefined();
    if (agent.ownHook) expect.soft(world.read("../../tmp/own-hook-ran"), "the user's own hook").toBeDefined();
    expect.soft(promptsAfterLoad).toEqual([]);
    expect.soft(model.toldOf("afterLoad")).not.toContain(SECRET);
    expect
      .soft([...editor.seen.notices, ...later.seen.notices].filter((text) => text.includes("UNGOVERNED")))
      .toEqual([]);
    expect.soft(readdirSync(world.env.TMPDIR).filter((entry) => entry.startsWith("acp-fx-"))).toEqual([]);

    const logged = jsonLines(world.read("../.local/state/acp-fx/audit.jsonl")).filter(
      ({ event }) => event === "decision",
    );
    // Otherwise a call that the agent never tried would count as stopped.
    const denied = [
      ...attempts.flatMap(([name, { verdict, script = name }]) => (verdict === "deny" ? script : [])),
      "afterLoad",
    ];
    const rejected = logged.flatMap(({ toolCallId, verdict }) =>
      verdict === "deny" ? /([a-z]+)_\d+$/i.exec(toolCallId)[1] : [],
    );
    expect.soft(rejected).toEqual(denied);

    expect
      .soft(world.pastOf(name))
      .toMatchObject({ missed: [], unread: [], seen: expect.toSatisfy((seen) => seen >= denied.length) });

    const plans = logged.filter(({ kind }) => kind === "switch_mode");
    expect.soft(plans.map(({ answer, by }) => `${answer} by ${by}`)).toEqual(leave ? [] : ["allow_once by person"]);

    const replay = JSON.parse(cli(["replay", ...recordings, "--policy", world.policy, "--format", "json"]).stdout);
    // The log is in the order of answers and a replay in that of requests, and a subagent's calls overlap its parent's.
    const byCall = (decisions) => decisions.toSorted((a, b) => a.toolCallId.localeCompare(b.toolCallId));
    expect
      .soft(byCall(replay.decisions).map(({ toolCallId, verdict, replayed }) => ({ toolCallId, verdict, ...replayed })))
      .toEqual(
        byCall(logged).map(({ toolCallId, verdict, answer, by, leftToAgent }) => ({
          toolCallId,
          verdict,
          answer,
          by,
          leftToAgent,
        })),
      );

    await checkFake(world, recordings, [...editor.seen.asked, ...later.seen.asked]);
  });
}

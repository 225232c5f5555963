// Plays what a real agent did through `acp-fx fake`: to an editor, behind the same policy, and behind another.
import { join } from "node:path";
import { expect } from "vitest";
import { decisionsIn, playBack } from "../../support/fake.ts";
import type { World } from "./world.ts";

/** A diff starts from the file on disk, which the real agent has changed since. */
const withoutOldText = (requests) =>
  JSON.parse(JSON.stringify(requests, (key, value) => (key === "oldText" ? undefined : value)));

/** `asked` has the permission requests that reached the person while `recordings` were made. */
export async function checkFake(world: World, recordings: string[], asked: object[]) {
  async function playAll(flags?: string[]) {
    const plays = [];
    for (const file of recordings) plays.push(await playBack(file, { flags, cwd: world.workspace, env: world.env }));
    expect.soft(plays.flatMap(({ replies }) => replies.filter(({ error }) => error))).toEqual([]);
    expect.soft(plays.flatMap(({ alarms }) => alarms)).toEqual([]);
    expect.soft(plays.map(({ status }) => status)).toEqual(recordings.map(() => 0));
    return plays;
  }
  const behind = (policy: string) => playAll(["--policy", policy, "--audit", join(world.home, "fake.jsonl")]);

  expect
    .soft(
      (await playAll()).flatMap((play) => play.asked),
      "the prompts of an editor with no proxy",
    )
    .toEqual(asked);

  const same = await behind(world.policy);
  expect.soft(same.map(({ recording }) => decisionsIn(recording))).toEqual(recordings.map(decisionsIn));
  expect
    .soft(withoutOldText(same.flatMap((play) => play.asked)), "the prompts behind the same policy")
    .toEqual(withoutOldText(asked));

  const { permission } = JSON.parse(world.read(world.policy));
  const bash = { ...permission.bash, "touch allowed*": "deny", "git push *": "allow", "touch asked*": "allow" };
  world.write({ "../changed.json": { permission: { ...permission, bash } } });
  const [changed] = await behind(join(world.home, "changed.json"));
  const firstOf = (script: string) => decisionsIn(changed.recording).filter((text) => text.includes(`${script}_0:`));
  const lastOf = (script: string) => changed.updates.findLast(({ toolCallId }) => toolCallId?.endsWith(`${script}_0`));
  expect.soft(firstOf("command")).toEqual([expect.stringContaining("deny, reject_once by policy")]);
  expect.soft(lastOf("command")).toMatchObject({ status: "failed" });
  for (const script of ["push", "askNo"]) {
    expect.soft(firstOf(script)).toEqual([expect.stringContaining("allow, allow_once by policy")]);
    expect.soft(JSON.stringify(lastOf(script))).toContain("never ran in the recording");
  }
}

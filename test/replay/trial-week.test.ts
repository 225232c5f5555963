import { join } from "node:path";
import { expect, test } from "vitest";
import { asking, choosing, cli, fileWith, folderWith, newFile, read, TEAM } from "../support/index.ts";
import { startProxy } from "../support/live.ts";

const write = (path) => ({ toolCallId: path, title: "write_file", kind: "edit", rawInput: { path, content: "x" } });
const ANSWERS = [
  ["git push origin main", "allow_once"],
  ["npm test", "reject_once"],
  ["make lint", "allow_once"],
  ["cd src && echo x > cart.js", "allow_once"],
  [write(".env"), "reject_once"],
  [write("docs/a, b.txt"), "allow_once"],
];

async function shadowSession() {
  const [recording, log] = [newFile(), newFile("audit.jsonl")];
  const proxy = await startProxy(["record", "-o", recording, "--policy", TEAM, "--shadow", "--audit", log]);
  await proxy.open();
  for (const [id, [call, answer]] of ANSWERS.entries()) {
    proxy.agent.send(asking(id, call));
    await proxy.editor.request(id);
    proxy.editor.send(choosing(id, answer));
    await proxy.agent.reply(id);
  }
  await proxy.end();
  return { recording, log };
}

test("a shadow session's audit log says all that its recording does, and both mark where the person differs", async () => {
  const { recording, log } = await shadowSession();
  const other = fileWith({
    permission: { bash: { "make *": "deny", "*": "allow" }, edit: { "src/*": "deny", "docs/*": "allow" } },
  });
  const decisionsIn = (file, policy) =>
    cli(["replay", file, "--policy", policy, "--format", "json"])
      .json()
      .decisions.map(({ recording: _file, ...decision }) => decision);
  for (const policy of [TEAM, other]) expect(decisionsIn(log, policy)).toEqual(decisionsIn(recording, policy));
  expect(decisionsIn(log, TEAM).map(({ differs }) => differs === true)).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);

  const { stdout, status } = cli(["replay", recording, "--policy", TEAM, "--fail-on", "changed"]);
  expect(stdout).toMatch(
    /^! {2}allowed +deny +git push.*\n.*in shadow, the person allowed it, and the policy denies it/m,
  );
  expect(stdout).toMatch(/^! {2}rejected +allow +npm test/m);
  expect(stdout).not.toContain("goes against");
  // The policy is the same as it was, and that is what a gate checks.
  expect(status).toBe(0);

  const logs = folderWith({ "one/audit.jsonl": read(log), "two/audit.jsonl.1": read(log), "notes.txt": "no log" });
  expect(cli(["replay", logs, "--policy", TEAM, "--summary"]).stdout).toMatch(
    /12 calls in 2 files[\s\S]*2 {2}git push origin main +the person allowed it, and the policy denies it/,
  );
  const drafted = (file) => cli(["policy", "suggest", file, "--policy", TEAM, "--format", "json"]).json().permission;
  expect(drafted(join(logs, "one"))).toEqual(drafted(recording));
  expect(drafted(recording).bash).toMatchObject({ "make lint *": "allow" });
});

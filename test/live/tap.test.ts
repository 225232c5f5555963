import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { openRecording } from "../../src/recording/reader.ts";
import {
  asking,
  CAPTURES,
  CLI,
  capture,
  choosing,
  chunk,
  cli,
  fileWith,
  folderWith,
  jsonLines,
  newFile,
  read,
  recordsIn,
  rpc,
  shell,
  TEAM,
} from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

const node = (script) => ["--", process.execPath, "-e", script];
const framesIn = (file) => recordsIn(file).filter(({ type }) => type === "frame");

function isAlive(pid) {
  try {
    // A zombie has ended, and only waits for a parent to notice.
    return process.kill(pid, 0) && !(existsSync(`/proc/${pid}`) && /\) Z /.test(read(`/proc/${pid}/stat`)));
  } catch {
    return false;
  }
}

test.each(CAPTURES)("%s arrives unchanged, and exports to the same frames", async (name) => {
  const file = newFile();
  const proxy = await startProxy(["record", "--no-mask", "-o", file]);
  const frames = capture(name);
  const sent = { client: [], agent: [] };
  for (const [index, { from, line }] of frames.entries()) {
    const [sender, receiver] = from === "client" ? [proxy.editor, proxy.agent] : [proxy.agent, proxy.editor];
    sender.send(line);
    sent[from].push(line);
    if (frames[index + 1]?.from !== from) await until(() => receiver.lines().length === sent[from].length);
  }
  expect(await proxy.end()).toBe(0);
  expect({ client: proxy.agent.lines(), agent: proxy.editor.lines() }).toEqual(sent);
  const withoutTime = ({ t: _t, ...frame }) => frame;
  expect(jsonLines(cli(["export", file]).stdout).map(withoutTime)).toEqual(frames.map(withoutTime));
});

describe("bytes", () => {
  test("odd ones, sent one at a time, are forwarded and stored as they came", async () => {
    const file = newFile();
    const proxy = await startProxy(["record", "-o", file, "--policy", TEAM]);
    const lines = [
      '{"a":"é中🎉\u2028"}\r',
      '{"__proto__":"\\ud800"}',
      "Migrating db...",
      "\x1b[31m\u202e",
      "null",
      "42",
      "",
    ].map((line) => Buffer.from(`${line}\n`));
    const input = Buffer.concat([...lines, Buffer.from([0xff, 0x0a]), Buffer.from('{"last":1}')]);
    for (const byte of input) await proxy.agent.write(Buffer.from([byte]));
    await proxy.end();
    expect(proxy.editor.bytes()).toEqual(input);
    expect(
      Buffer.from(
        framesIn(file)
          .map(({ raw }) => raw)
          .join("\n"),
        "latin1",
      ),
    ).toEqual(input);
    expect(cli(["export", file]).stdout).toContain('"base64":"/w=="');
    expect(cli(["show", file, "--frames"]).stdout).toContain("\\u001b[31m\\u202e");
  });

  test("a 20 MiB frame passes", () => {
    const file = newFile();
    const { stdout } = cli(["record", "-o", file, ...node(`console.log(JSON.stringify({a: "x".repeat(20 << 20)}))`)]);
    expect([stdout.length, framesIn(file)[0].raw.length]).toEqual([(20 << 20) + 9, (20 << 20) + 8]);
  });

  test("a line with no end stops at the limit, under a cap on memory, and none of it gets through", () => {
    const flood = `const block = Buffer.alloc(65536, 97); (function more() { process.stdout.write(block, more) })()`;
    const result = cli(["--policy", TEAM, ...node(flood)], { nodeFlags: ["--max-old-space-size=160"] });
    expect(result).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("over the limit of 64 MiB"),
    });
  });

  test("an answer never lands inside half a frame of the editor's", async () => {
    const proxy = await startProxy(["--policy", TEAM]);
    await proxy.editor.write('{"jsonrpc":"2.0","method":"_half",');
    proxy.agent.send(asking(1, "git status"));
    await proxy.agent.reply(1);
    await proxy.editor.write('"params":{}}\n');
    await proxy.end();
    expect(proxy.agent.messages()).toEqual([choosing(1, "allow_once"), rpc({ method: "_half", params: {} })]);
  });
});

describe("slow and vanishing readers", () => {
  test("an editor that stops reading holds the agent back, and the other direction keeps moving", async () => {
    const proxy = await startProxy(["record", "-o", newFile()]);
    proxy.child.stdout.pause();
    const block = `${JSON.stringify(chunk("x".repeat(1000)))}\n`.repeat(1000);
    let accepted = 0;
    for (; accepted < 200; accepted++)
      if ((await Promise.race([proxy.agent.write(block), sleep(1000, "stalled")])) === "stalled") break;
    expect(accepted).toBeLessThan(30);
    proxy.editor.send(rpc({ id: 9, method: "_ping" }));
    await proxy.agent.request(9);
    proxy.child.stdout.resume();
    await proxy.end();
    expect(proxy.editor.bytes().length).toBe((accepted + 1) * block.length);
  });

  const MEBIBYTE = `"${process.execPath}" -e 'process.stdout.write(("x".repeat(1023) + "\\n").repeat(1024)); process.stderr.write("e".repeat(1 << 20))'`;

  test("nothing is cut when the agent exits at once and the reader is late", () => {
    const cwd = folderWith();
    expect(shell(`acp-fx record -o s.msgpack -- ${MEBIBYTE} 2>err | (sleep 1; wc -c)`, { cwd }).stdout.trim()).toBe(
      "1048576",
    );
    expect(read(cwd, "err")).toContain("e".repeat(1 << 20));
    expect(
      recordsIn(join(cwd, "s.msgpack"))
        .flatMap(({ type, raw }) => (type === "stderr" ? raw : []))
        .join("").length,
    ).toBe(1 << 20);
  });

  test("a closed pipe is a quiet end", () => {
    const { stdout, stderr } = shell(
      'acp-fx record -o s.msgpack -- yes 2>err | head -1; echo "${PIPESTATUS[0]}"; grep -v "^acp-fx: \\(recording\\|set\\)\\|^yes" err >&2',
    );
    expect({ stdout, stderr }).toEqual({ stdout: "y\n0\n", stderr: "" });
  });
});

describe("the agent's process", () => {
  const STUBBORN = `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log(process.pid)`;

  test.each(["end of input", "SIGTERM"])("one behind sh -c that ignores everything is gone after %s", async (how) => {
    const child = spawn(process.execPath, [
      CLI,
      "record",
      "-o",
      newFile(),
      "--",
      "sh",
      "-c",
      `"${process.execPath}" -e '${STUBBORN}'; true`,
    ]);
    const pid = Number(await once(child.stdout, "data"));
    expect(isAlive(pid)).toBe(true);
    if (how === "SIGTERM") child.kill();
    else child.stdin.end();
    await once(child, "close");
    await until(() => !isAlive(pid));
  });

  test.each([
    ["exit 3", 3, { code: 3 }],
    ["kill -KILL $$", 137, { signal: "SIGKILL" }],
    ["sleep 20 & exit 3", 3, { code: 3 }],
  ])("`%s` ends the proxy with %d while the editor is still there", async (script, status, cause) => {
    const file = newFile();
    const child = spawn(process.execPath, [CLI, "record", "-o", file, "--", "sh", "-c", script]);
    expect((await once(child, "exit", { signal: AbortSignal.timeout(15_000) }))[0]).toBe(status);
    expect(recordsIn(file).at(-1)).toMatchObject({ type: "exit", ...cause });
  });

  test("arguments are passed as they are, never through a shell", () => {
    const args = ["a b", "x&y", "$HOME", "--", "--policy"];
    expect(cli(["record", ...node("console.log(JSON.stringify(process.argv.slice(1)))"), ...args]).json()).toEqual(
      args,
    );
  });

  test.each([
    ["no-such-agent", /^acp-fx: cannot start no-such-agent: command not found. Editors start with a short PATH.*\n$/],
    ["fx.cmd", /^acp-fx: cannot start fx.cmd: a .cmd shim needs a shell.*\n$/],
  ])("%s gets one clear line, and leaves no recording", (program, message) => {
    const folder = folderWith();
    expect(cli(["record", "-o", folder, "--", program])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(folder)).toEqual([]);
  });

  test.each([
    [["record"], undefined, "ask"],
    [["record"], "yolo", "ask"],
    [["record", "--keep-mode"], "yolo", "yolo"],
    [["record", "--keep-mode"], undefined, "unset"],
    [["--policy", TEAM, "--keep-mode"], "auto", "auto"],
    [["--policy", TEAM, "--keep-mode"], "YoLo", "ask"],
    [["--shadow", "--keep-mode"], "yolo", "ask"],
    [["--policy", TEAM, "--shadow"], undefined, "unset"],
    [["--policy", TEAM, "--shadow"], "auto", "auto"],
  ])("%j with FX_PERMISSION_MODE=%s gives the agent %s, and never the gateway's key", (flags, given, expected) => {
    const env = { FX_PERMISSION_MODE: given, ACP_BEARER_TOKEN: "a", ACP_API_KEY: "b" };
    const { stdout, stderr } = cli(
      [...flags, "--", "sh", "-c", 'echo "${FX_PERMISSION_MODE-unset}$ACP_BEARER_TOKEN$ACP_API_KEY"', "/bin/fx"],
      { env },
    );
    expect(stdout).toBe(`${expected}\n`);
    expect(stderr.includes("FX_PERMISSION_MODE=ask")).toBe(expected === "ask");
  });

  test("yolo cannot come back through the agent's own command line", () => {
    expect(
      cli(["--policy", TEAM, "--", "env", "FX_PERMISSION_MODE=YOLO", "printenv", "FX_PERMISSION_MODE"]).stdout,
    ).toBe("ask\n");
  });
});

describe("the file", () => {
  test("goes under the state folder, for its owner alone, and is named on stderr", () => {
    const state = folderWith();
    const { stderr } = cli(["record", "--", "true"], { env: { XDG_STATE_HOME: state } });
    const [file] = /(?<=recording to ).*/.exec(stderr);
    expect(file.startsWith(join(state, "acp-fx"))).toBe(true);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("an old recording is never touched", () => {
    const file = fileWith("old", "s.msgpack");
    expect(cli(["record", "-o", file, "--", "true"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("never overwritten"),
    });
    expect(read(file)).toBe("old");
  });

  test("when the disk fills, the session goes on and the gap is marked", () => {
    const cwd = folderWith();
    const { stdout, stderr } = shell("(ulimit -f 8; acp-fx record -o s.msgpack -- seq 20000) | wc -l", { cwd });
    expect(stdout.trim()).toBe("20000");
    expect(stderr).toContain("The session goes on, with a gap");
    const exported = cli(["export", join(cwd, "s.msgpack")]);
    expect(exported).toMatchObject({ status: 2, stderr: expect.stringContaining("a write failed") });
    expect(
      jsonLines(exported.stdout)
        .slice(0, 50)
        .map(({ line }) => line),
    ).toEqual(Array.from({ length: 50 }, (_, index) => `${index + 1}`));
  });

  test("links are resolved even when only tapping, so a replay elsewhere sees through them", async () => {
    const [cwd, file] = [folderWith({ "src/a": "" }), newFile()];
    symlinkSync("../.env", join(cwd, "src/link"));
    symlinkSync(folderWith({ "in/a": "" }), join(cwd, "src/out"));
    const proxy = await (await startProxy(["record", "-o", file], { cwd })).open();
    const edit = (id, path) => asking(id, { toolCallId: `c${id}`, kind: "edit", rawInput: { path } });
    proxy.agent.send(edit(1, "src/link"), asking(2, "git log > src/link"), edit(3, "src/out/../b"), edit(4, "src/a"));
    await proxy.editor.request(4);
    await proxy.end();
    expect(shell(`rm -r "${cwd}/src"`).status).toBe(0);
    expect(
      cli(["replay", file, "--policy", TEAM, "--format", "json"])
        .json()
        .decisions.map(({ verdict }) => verdict),
    ).toEqual(["deny", "deny", "ask", "allow"]);
  });

  test("a workspace that is itself behind a link is still the workspace", () => {
    const link = join(folderWith(), "shop");
    symlinkSync(folderWith({ "src/a": "" }), link);
    expect(cli(["explain", "--policy", TEAM, "--workspace", link, "--as", "edit", "src/a"]).stdout).toMatch(/^allow/);
  });

  test.each([3, 17, 41, 90, 160])(
    "a SIGKILL %d ms into a burst loses no decision that the agent heard, nor any older frame",
    async (delay) => {
      const file = newFile();
      const proxy = await startProxy(["record", "-o", file, "--policy", TEAM]);
      proxy.agent.send(chunk("early"));
      await until(() => proxy.editor.lines().length === 1 && framesIn(file).length === 1);
      let id = 0;
      const burst = setInterval(() => proxy.agent.send(chunk("text"), asking(++id, "git status")), 1);
      await proxy.agent.reply(1);
      await sleep(delay);
      proxy.child.kill("SIGKILL");
      clearInterval(burst);
      await proxy.closed;

      const heard = proxy.agent.messages().map((message) => String(message.id));
      const { records, problems } = openRecording(file);
      expect([...records].flatMap(({ requestId }) => requestId ?? [])).toEqual(expect.arrayContaining(heard));
      expect(proxy.audit().map(({ requestId }) => requestId)).toEqual(expect.arrayContaining(heard));
      expect(problems.filter(({ kind }) => kind !== "cut")).toEqual([]);
    },
  );
});

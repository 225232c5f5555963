import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeText, encodeText } from "../../src/base/bytes.ts";
import { createGovernor } from "../../src/governor/governor.ts";
import { keepCallsOnly } from "../../src/recording/calls-only.ts";
import { toHeader } from "../../src/recording/decode-record.ts";
import { importText } from "../../src/recording/import/import.ts";
import { maskRecords } from "../../src/recording/mask-records.ts";
import { replayRecording } from "../../src/replay/replay.ts";
import { createMasker } from "../../src/secrets/masker.ts";
import { FORMS } from "../secrets/forms.ts";
import { asking, CAPTURES, fixture, output, policyOf, read, rpc, runs, SHOP, update } from "../support/index.ts";
import { sourceFiles } from "../support/sources.ts";

const SECRET = "x7Kq92mZp4Lw8RtY3bNv";
const HEADER = toHeader({ cwd: SHOP.workspace, home: SHOP.home, masked: true });

const replayed = (records, policy, header = HEADER) =>
  replayRecording({ file: "r", header, records, problems: [] }, { policy, keepCalls: true });

/** Governs the agent's messages, and gives each live verdict beside that of the masked recording's replay. */
async function liveAndReplayed(policy, messages, strip = (records) => records) {
  const records = [];
  const governor = createGovernor(
    { context: SHOP, policy },
    {
      frame: (frame, held) => records.push({ type: "frame", t: 0, ...frame, held }),
      send() {},
      event: ({ event, ...fields }) => event === "decision" && records.push({ type: event, t: 0, ...fields }),
    },
  );
  for (const message of messages) governor.feed({ from: "agent", raw: encodeText(JSON.stringify(message)) });
  governor.close();
  const masked = [...strip(maskRecords(records, createMasker()))];
  const { calls } = await replayed(masked, policy);
  return calls.map(({ decision }) => ({ ...decision, live: decision.recordedVerdict }));
}

const deleting = (id, path) => asking(id, { toolCallId: `c${id}`, kind: "delete", rawInput: { path } });
const calling = (id, name, rawInput, kind = "other") => asking(id, { toolCallId: `c${id}`, name, kind, rawInput });

const denyingExactly = (args) =>
  policyOf(
    JSON.stringify({ permission: "allow", exact: [{ id: "a", action: "deny", tool: "edit", arguments: args }] }),
  );

describe("a guess rewrites no path and no command", () => {
  test.each([
    ["const QUERY_KEY = 'user-profile';", "user-profile"],
    ["auth:\n  existingSecret: production-eu1\n", "production-eu1"],
    ["tls:\n  secret: production-eu1\n", "production-eu1"],
    ["DB_PASSWORD=storefront-web\n", "storefront-web"],
    ['const ISSUE_KEY = "SHOP-123456";', "SHOP-123456"],
    ["TOKEN_BUCKET_KEY=billing2024\n", "billing2024"],
  ])("after %j", async (text, name) => {
    const policy = policyOf({
      "*": "allow",
      delete_file: { [`src/${name}/*`]: "deny" },
      bash: { [`* ${name}`]: "deny" },
    });
    const requests = [deleting(1, `src/${name}/a.ts`), asking(2, `kubectl delete ns ${name}`)];
    expect(await liveAndReplayed(policy, [output(text, "completed"), ...requests])).toMatchObject([
      { verdict: "deny", subject: `src/${name}/a.ts` },
      { verdict: "deny", subject: `kubectl delete ns ${name}` },
    ]);
  });

  test.each(["PASSWORD= git push", "gcloud secrets versions destroy 1 --secret=prod-db", "SORT_KEY=user-profile make"])(
    "%s",
    (line) => expect(createMasker().text(line)).toBe(line),
  );
});

describe("a rule that could depend on a real secret is flagged", () => {
  const inFolder = { toolCallId: "c", kind: "execute", rawInput: { command: "cat a", cwd: `/srv/${SECRET}` } };
  test.each([
    ["a deletion", { delete_file: { [`src/${SECRET}/*`]: "deny" } }, deleting(1, `src/${SECRET}/a.ts`)],
    ["a deletion under an edit rule", { edit: { [`src/${SECRET}/*`]: "deny" } }, deleting(1, `src/${SECRET}/a.ts`)],
    ["a folder above a denied file", { read: { [`${SECRET}/key`]: "deny" } }, asking(1, `grep -r x ${SECRET}`)],
    ["a working directory", { read: { [`/srv/${SECRET}/*`]: "deny" } }, asking(1, inFolder)],
    [
      "a host",
      { web_fetch: { "domain:x7kq*": "deny" } },
      calling(1, "web_fetch", { url: `https://${SECRET}.example` }),
    ],
    ["an MCP call", { mcp_db_query: { "*x7Kq*": "deny" } }, calling(1, "mcp__db__query", { token: SECRET })],
    ["a command with a computed word", { bash: { "deploy x7* prod": "deny" } }, asking(1, `deploy ${SECRET} $STAGE`)],
    ["a script's name", { read: { [SECRET]: "deny" } }, asking(1, `sh ${SECRET}`)],
  ])("in %s", async (_where, rules, request) => {
    const policy = policyOf({ "*": "allow", ...rules });
    const [call] = await liveAndReplayed(policy, [output(`API_TOKEN=${SECRET}`, "completed"), request]);
    expect(call.live).not.toBe("allow");
    expect(call.dependsOnMasked).toBeDefined();
  });

  test("in a file's content, under an exact rule", async () => {
    const args = { path: "a", content: `API_TOKEN=${SECRET}` };
    const [call] = await liveAndReplayed(denyingExactly(args), [calling(1, undefined, args, "edit")]);
    expect(call).toMatchObject({ live: "deny", dependsOnMasked: { category: "exact" } });
  });

  test("in place of a program, which might have used any file", async () => {
    const policy = policyOf({ "*": "allow", edit: { "/srv/orders.db": "deny" } });
    const [call] = await liveAndReplayed(policy, [asking(1, "MASKED_SECRET_1")]);
    expect(call.dependsOnMasked).toMatchObject({ pattern: "/srv/orders.db" });
  });

  test("in a command that the editor was to run, with one warning for each rule", async () => {
    const params = { sessionId: "s1", command: "deploy", args: ["--token", SECRET] };
    const frame = {
      type: "frame",
      t: 0,
      from: "agent",
      raw: JSON.stringify(rpc({ id: 1, method: "terminal/create", params })),
    };
    const warningsUnder = async (verdict) => {
      const policy = policyOf({ "*": "allow", bash: { "deploy --token x7*": verdict } });
      return (await replayed(maskRecords([frame, frame], createMasker()), policy)).problems;
    };
    expect(await warningsUnder("deny")).toMatchObject([
      { kind: "masked", message: expect.stringContaining("--token x7*") },
    ]);
    expect(await warningsUnder("ask")).toEqual([]);
  });

  test("and one that could not, is not", async () => {
    const policy = policyOf({ "*": "allow", bash: { "git push *": "deny" }, edit: { ".env": "deny" } });
    const [call] = await liveAndReplayed(policy, [asking(1, `echo --token ${SECRET}`)]);
    expect([call.subject, call.dependsOnMasked]).toEqual(["echo --token MASKED_SECRET_1", undefined]);
  });
});

describe("a masked recording replays as it was governed", () => {
  /** Stretches of real source code around a word that makes the masker look. */
  const excerpts = sourceFiles(["@types/node", "playwright-core", "zod", "vite", "@agentclientprotocol"]).flatMap(
    (file) => {
      const text = read(file);
      const hints = [...text.matchAll(/(?:key|token|secret|password|auth)\w*["']? ?[:=] ?["'`]/gi)].slice(0, 40);
      return hints.map(({ index }) => text.slice(Math.max(0, index - 200), index + 200));
    },
  );
  const forms = Object.values(FORMS).flatMap((list) =>
    list.map((form) => form.replace(/[«»]/g, "").replaceAll("§", SECRET)),
  );
  const USES = [
    (id, word) => deleting(id, `src/${word}/a.ts`),
    (id, word) => asking(id, `kubectl delete ns ${word}`),
    (id, word) => asking(id, `cd ${word} && cat a.ts`),
    (id, word) => asking(id, `${word} --force`),
    (id, word) => calling(id, "mcp__db__query", { content: `drop\n${word}` }),
    (id, word) => calling(id, "web_fetch", { url: `https://${word}.example/` }),
  ];

  const sessions = (texts) =>
    fc.array(fc.record({ text: fc.constantFrom(...texts), pick: fc.nat(), use: fc.constantFrom(...USES) }), {
      minLength: 1,
      maxLength: 4,
    });

  /** Each step prints a text, and then makes a call with one of its values, which the policy denies. */
  function play(steps, strip) {
    const chosen = steps.map(({ text, pick }) => {
      const values = text.match(/(?<=[:=] ?["'`]?)[A-Za-z][\w-]{3,60}/g) ?? ["cart"];
      return values[pick % values.length];
    });
    const denying = (pattern) => Object.fromEntries(chosen.map((word) => [pattern(word), "deny"]));
    const policy = policyOf({
      "*": "allow",
      edit: denying((word) => `src/${word}/*`),
      read: denying((word) => `${word}/*`),
      bash: { ...denying((word) => `kubectl delete ns ${word}`), ...denying((word) => `${word} --force`) },
      mcp_db_query: denying((word) => `*${word}*`),
      web_fetch: denying((word) => `domain:${word.toLowerCase()}.example`),
    });
    const messages = steps.flatMap(({ text, use }, id) => [output(text, "completed"), use(id, chosen[id])]);
    return liveAndReplayed(policy, messages, strip);
  }

  test.each([
    ["real source code", excerpts, 0.02],
    ["secrets", forms, 0.6],
  ])("or says that it may not, after output of %s", async (_name, texts, mostFlagged) => {
    const calls = [];
    const property = fc.asyncProperty(
      sessions(texts),
      fc.constantFrom(undefined, keepCallsOnly),
      async (steps, strip) => {
        const results = await play(steps, strip);
        expect(results).toHaveLength(steps.length);
        expect(results.filter(({ live, verdict, dependsOnMasked }) => live !== verdict && !dependsOnMasked)).toEqual(
          [],
        );
        calls.push(...results);
      },
    );
    await fc.assert(property, runs(200));
    const share = (test) => calls.filter(test).length / calls.length;
    expect(share(({ live }) => live === "deny")).toBeGreaterThan(0.9);
    expect(share(({ dependsOnMasked }) => dependsOnMasked)).toBeLessThan(mostFlagged);
  });
});

describe("--calls-only", () => {
  const OPEN = policyOf("allow");

  test.each(CAPTURES)("keeps every part of every call of %s", async (name) => {
    const { header, records } = importText(read(fixture("captures", `${name}.jsonl`)), name);
    const seen = ({ calls, unasked }) => [
      calls.map(({ plan }) => [plan.cwd, plan.call.operations]),
      unasked.map(({ subject, verdict }) => [subject, verdict]),
    ];
    expect(seen(await replayed(keepCallsOnly(records), OPEN, header))).toEqual(
      seen(await replayed(records, OPEN, header)),
    );
  });

  test("keeps an MCP call's arguments, wherever they were given, and a command that looks like a patch", async () => {
    const policy = policyOf({ "*": "allow", mcp_db_query: { "*drop table*": "deny" }, bash: { "git push*": "deny" } });
    const rawInput = { content: "drop table orders" };
    const calls = await liveAndReplayed(
      policy,
      [
        calling(1, "mcp__db__query", rawInput),
        update({ sessionUpdate: "tool_call", toolCallId: "c2", name: "mcp__db__query", rawInput }),
        asking(2, { toolCallId: "c2" }),
        asking(3, "echo '*** Begin Patch'\ngit push\necho '*** End Patch'"),
      ],
      keepCallsOnly,
    );
    expect(calls.map(({ verdict }) => verdict)).toEqual(["deny", "deny", "deny"]);
  });

  test("drops a file's content, and flags the exact rule that named it", async () => {
    const args = { path: "a", content: "prose" };
    const policy = denyingExactly(args);
    const requests = [calling(1, undefined, args, "edit"), calling(2, undefined, { ...args, path: "b" }, "edit")];
    const calls = await liveAndReplayed(policy, requests, keepCallsOnly);
    expect(calls.map(({ live, verdict, dependsOnMasked }) => [live, verdict, Boolean(dependsOnMasked)])).toEqual([
      ["deny", "allow", true],
      ["allow", "allow", false],
    ]);
  });

  test("keeps the variables of a command that the editor was to run", async () => {
    const params = { sessionId: "s1", command: "make", env: [{ name: "LD_PRELOAD", value: "./a.so" }] };
    const raw = JSON.stringify(rpc({ id: 1, method: "terminal/create", params }));
    const [kept] = keepCallsOnly([{ type: "frame", t: 0, from: "agent", raw }]);
    expect(JSON.parse(kept.raw).params).toEqual(params);
  });

  const hook = (tool_name, tool_input) => {
    const payload = { hook_event_name: "PreToolUse", cwd: SHOP.workspace, tool_name, tool_input };
    return { type: "hook", t: 0, id: 1, agent: "claude", raw: JSON.stringify(payload) };
  };
  const event = (name, kind, rawInput) => {
    const fields = { name, kind, rawInput };
    return {
      type: "event",
      t: 0,
      event: { type: "proposed", sessionId: "s", toolCallId: name, fields, output: "prose" },
    };
  };
  const review = { model: "m", shown: `prose API_TOKEN=${SECRET}`, reply: `prose ${SECRET}`, reason: "fine" };
  const records = [
    hook("mcp__db__query", { content: "kept by the hook", password: "sesame" }),
    hook("Write", { file_path: "a", content: "prose\nDB_PASSWORD=ab1;swordfish" }),
    event("mcp__db__query", "other", { content: "kept by the event", password: "sesame" }),
    event("Write", "edit", { file_path: "a", content: "prose\nDB_PASSWORD=ab1;swordfish" }),
    { type: "event", t: 0, event: { type: "prompt", sessionId: "s", content: [{ text: "prose password=hunter2" }] } },
    { type: "decision", t: 0, title: "", kind: "execute", review },
  ];
  const textOf = (list) =>
    [...list].map((record) => (record.raw ? decodeText(record.raw) : JSON.stringify(record))).join("\n");

  test("treats hook calls, a transcript's events and reviews as it does frames", () => {
    expect(textOf(keepCallsOnly(records)).match(/kept by the \w+|prose/g)).toEqual([
      "kept by the hook",
      "kept by the event",
    ]);
  });

  test("and so does masking", () => {
    const masked = [...maskRecords(records, createMasker())];
    expect(masked).toHaveLength(records.length);
    expect(textOf(masked)).not.toMatch(/sesame|swordfish|hunter2|x7Kq/);
  });
});

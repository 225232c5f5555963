import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/base/bytes.ts";
import { maskFrame } from "../../src/recording/mask-frame.ts";
import { createRecordMasker } from "../../src/recording/mask-records.ts";
import { createMasker } from "../../src/secrets/masker.ts";
import {
  asking,
  CAPTURES,
  capture,
  casePolicy,
  chunk,
  cli,
  fileWith,
  fixture,
  folderWith,
  framesFrom,
  jsonLines,
  newFile,
  read,
  recordingOf,
  rpc,
  runs,
  TEAM,
  update,
  verdictOf,
} from "../support/index.ts";
import { startProxy, until } from "../support/live.ts";

const SECRET = "x7Kq92mZp4Lw8RtY3bNv6cDe1fGh5jAs0uIo";

describe("text", () => {
  test.each([
    "API_KEY=§",
    "export DB_PASSWORD='§'",
    "PGPASSWORD=§ psql",
    "aws_secret_access_key = §",
    'const clientSecret = "§";',
    '{"access_token": "§"}',
    "password: §",
    "deploy --token § --prod",
    "https://example.test/?a=1&api_key=§&b=2",
    "postgres://shop:§@db/shop",
    "curl -u shop:§ https://example.test",
    "-H 'authorization: Basic §'",
    "-H 'X-Api-Key: §'",
    "//registry.example.test/:_authToken=§",
    '{"out":"a\\nSTRIPE_KEY=§\\n"}',
    '{"out":"{\\"password\\":\\"§\\"}"}',
    "\x1b[01;31mAPI_TOKEN\x1b[m\x1b[K=§",
    "API_TOKEN       = §",
    "deploy --password #§",
    "Cookie: a=b; session=§",
    "mysql -u shop -p§ shop",
    "-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----",
  ])("%j loses its secret and nothing else", (text) => {
    expect(createMasker().text(text.replace("§", SECRET))).toBe(text.replace("§", "MASKED_SECRET_1"));
  });

  test.each(["ghp_", "sk-ant-", "glpat-", "xoxb-", "npm_", "AIza", "sk_live_", "eyJhbGciOiJ9.eyJ"])(
    "a token that starts %s is known by its shape",
    (start) => {
      expect(createMasker().text(`use ${start}${SECRET}${start.includes(".") ? ".sig" : ""} here`)).toBe(
        "use MASKED_SECRET_1 here",
      );
    },
  );

  test.each([
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 01a2acf1-99e6-77f3-b693-fce84065bcb6",
    "const token = getToken(); apiKey: process.env.API_KEY, password: string;",
    "connect(password=password, token=None, max_tokens=4096)",
    "TOKEN=$(cat token.txt) API_KEY=$KEY SECRET=${SECRET} TOKEN_FILE=/run/secrets/token",
    "if (token === other.token) return secret => key;",
    "ssh --key=certs/prod.pem; task-1234567890-abcdefghijklmnop",
    "echo 'TOKEN='; git push; echo 'x'",
    'const ACCESS_TOKEN = "access_token", SORT_ORDER_KEY = "createdAt"; fetch({ credentials: "same-origin" })',
    "connect(\n  password=user_password\n)\nMAX_TOKEN_SIZE=1048576\ntoken = utf8decode + 1",
    "The bearer token goes in the Authorization header.",
  ])("%j is left alone", (text) => {
    expect(createMasker().text(text)).toBe(text);
  });

  test("a value keeps its placeholder, and is found again with no name beside it", () => {
    const masker = createMasker({
      environment: { DEPLOY_TOKEN: "from-env-12345", EDITOR: "vi-1234567", DB_PASSWORD: "postgres" },
    });
    expect(masker.text(`A_TOKEN=${SECRET} B_TOKEN=git`)).toBe("A_TOKEN=MASKED_SECRET_1 B_TOKEN=MASKED_SECRET_2");
    expect(createMasker().text("TOKEN='git push '; git push origin")).toBe("TOKEN='MASKED_SECRET_1'; git push origin");
    expect(masker.text(`git ${SECRET} from-env-12345 vi-1234567 postgres`)).toBe(
      "git MASKED_SECRET_1 MASKED_SECRET_3 vi-1234567 postgres",
    );
  });

  test("a password that reads like a name is masked in later output, but in no path", () => {
    const masker = createMasker();
    expect(masker.output("password: storefront-web")).toBe("password: MASKED_SECRET_1");
    expect(masker.output("as storefront-web, in src/storefront-web/")).toBe(
      "as MASKED_SECRET_1, in src/storefront-web/",
    );
    expect(masker.text("cd storefront-web")).toBe("cd storefront-web");
  });

  test.each(['DB_PASSWORD="pa$s7Kq92mZ"', "DB_PASSWORD=pa&s7Kq92mZ", "postgres://u:pa$s7Kq92mZ@db"])(
    "%s is masked on both sides of what the shell acts on",
    (text) => {
      expect(createMasker().text(text)).toBe(
        text.replace("pa", "MASKED_SECRET_1").replace("s7Kq92mZ", "MASKED_SECRET_2"),
      );
    },
  );

  test("masking changes no verdict", () => {
    const policy = casePolicy("dev");
    const piece = fc.constantFrom(
      "TOKEN=",
      "--password ",
      "Authorization: Bearer ",
      SECRET,
      "'",
      '"',
      " ",
      "; ",
      "$(",
      ")",
      " | ",
      " > ",
      "echo ",
      "git push ",
      "\n",
      "#",
    );
    const property = fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
      const line = `echo ${pieces.join("")}`;
      expect(verdictOf(policy, createMasker().text(line))).toBe(verdictOf(policy, line));
    });
    fc.assert(property, runs(4000));
  });
});

describe("frames", () => {
  const pair = [{ name: "ANYTHING", value: SECRET }];
  test.each([
    { mcpServers: [{ env: pair }] },
    { mcpServers: [{ headers: [{ value: `Bearer ${SECRET}`, name: "X-Thing" }] }] },
    { mcpServers: [{ args: ["--api-key", SECRET] }] },
    { command: "make", env: pair },
    { authMethods: [{ env: { ANYTHING: SECRET } }] },
    { headers: { "X-Thing": SECRET } },
    { _meta: { apiKey: SECRET } },
    { first: SECRET, later: `TOKEN=${SECRET}` },
    { action: "accept", content: { answer: SECRET } },
  ])("%j keeps every other byte", (params) => {
    const line = `{"id": 9007199254740993, "n": 1.0, "é": "\\u00e9", "params": ${JSON.stringify(params)}}`;
    expect(maskFrame(encodeText(line), createMasker())).toBe(encodeText(line.replaceAll(SECRET, "MASKED_SECRET_1")));
  });

  test("a setting is masked only where it stands, and the workspace's name never elsewhere", () => {
    const masker = createMasker();
    const env = [
      { name: "REGION", value: "us-east-1" },
      { name: "A_TOKEN", value: "storefront-web" },
      { value: "sesame", name: "DB_PASSWORD" },
    ];
    expect(
      maskFrame(JSON.stringify({ params: { cwd: "/srv/storefront-web", env } }), masker).match(/MASKED/g),
    ).toHaveLength(3);
    expect(masker.text("/srv/storefront-web/a us-east-1")).toBe("/srv/storefront-web/a us-east-1");
  });

  test("a token that trickles in gets one placeholder, and keeps it", () => {
    const masker = createMasker();
    const mask = createRecordMasker(masker);
    const texts = `ghp_${SECRET} ok`
      .match(/.{1,4}/g)
      .map(
        (text) =>
          JSON.parse(mask([{ type: "frame", t: 0, from: "agent", raw: JSON.stringify(chunk(text)) }])[0].raw).params
            .update.content.text,
      );
    expect([texts.join(""), masker.text(`ghp_${SECRET}`)]).toEqual(["ghp_MASKED_SECRET_1 ok", "MASKED_SECRET_1"]);
  });

  test("terminal bytes are masked inside their base64", () => {
    const frame = JSON.stringify(update({ sessionUpdate: "terminal_output_chunk", data: btoa(`TOKEN=${SECRET}\n`) }));
    expect(atob(JSON.parse(maskFrame(frame, createMasker())).params.update.data)).toBe("TOKEN=MASKED_SECRET_1\n");
  });

  test("a secret cut into chunks, and batches, anywhere, does not survive", () => {
    const text = `Set é API_KEY=${SECRET}\n"now".`;
    const property = fc.property(
      fc.uniqueArray(fc.nat(text.length), { maxLength: 6 }),
      fc.nat(6),
      (cuts, batchSize) => {
        const points = [0, ...cuts.sort((a, b) => a - b), text.length];
        const records = points.slice(1).map((end, index) => ({
          type: "frame",
          t: 0,
          from: "agent",
          raw: encodeText(JSON.stringify(chunk(text.slice(points[index], end)))),
        }));
        const mask = createRecordMasker(createMasker());
        const masked = [...mask(records.slice(0, batchSize)), ...mask(records.slice(batchSize))];
        const joined = masked
          .map(({ raw }) => JSON.parse(Buffer.from(raw, "latin1").toString()).params.update.content.text)
          .join("");
        expect(joined).toMatch(/^Set é API_KEY=(MASKED_SECRET_\d)+\n"now"\.$/);
      },
    );
    fc.assert(property, runs(500));
  });

  test("any JSON stays JSON", () => {
    const property = fc.property(fc.jsonValue(), (value) => {
      expect(
        JSON.parse(maskFrame(encodeText(JSON.stringify({ value, note: `TOKEN=${SECRET}` })), createMasker())).note,
      ).toMatch(/^TOKEN=MASKED_SECRET_\d+$/);
    });
    fc.assert(property, runs(500));
  });
});

test("no secret of the secrets capture is in any file that we write, and the wire is untouched", async () => {
  const cwd = folderWith();
  const frames = capture("fx-0.0.5-secrets");
  const plain = recordingOf(frames);
  const proxy = await startProxy(["record", "-o", "live.msgpack", "--policy", TEAM, "--audit", "audit.jsonl"], { cwd });
  for (const { from, line } of [
    ...frames,
    ...framesFrom("agent", asking(9, "make demo-only-41c8e07b93aa demo-only-7f3a9c1e5b2d")),
  ]) {
    (from === "client" ? proxy.editor : proxy.agent).send(line);
    // A prompt is reworded on its way to the person.
    if (line.includes("session/request_permission")) await proxy.editor.request(JSON.parse(line).id);
    else await until(() => (from === "client" ? proxy.agent : proxy.editor).lines().includes(line));
  }
  expect((await proxy.editor.request(9)).params.toolCall.title).toContain("demo-only-41c8e07b93aa");
  await proxy.end();

  const scenario = fileWith({ policy: TEAM, recordings: [plain] }, "s.scenario.json");
  const commands = [
    ["import", fixture("captures/fx-0.0.5-secrets.jsonl"), "-o", "imported.msgpack"],
    ["mask", plain, "-o", "masked.msgpack"],
    ["mask", plain, "-o", "calls.msgpack", "--calls-only"],
    ["show", plain, "--html", "page.html", "--policy", TEAM],
    ["show", plain],
    ["show", plain, "--frames"],
    ["list", plain],
    ["policy", "suggest", plain],
    ["test", scenario, "--update", "--format", "junit"],
    ["diff", TEAM, fileWith({ permission: "allow" }), plain],
    ...["text", "json", "markdown"].map((format) => ["replay", plain, "--policy", TEAM, "--format", format]),
    [
      "record",
      "-o",
      "argv.msgpack",
      "--",
      "sh",
      "-c",
      "echo TOKEN=demo-only-1111aaaa >&2",
      "--api-key",
      "demo-only-2222bbbb",
    ],
  ];
  for (const command of commands) {
    const { status, stdout } = cli(command, { cwd });
    expect([status, stdout.includes("demo-only-")], command.join(" ")).toEqual([0, false]);
  }
  const files = [...readdirSync(cwd).map((name) => join(cwd, name)), scenario.replace("scenario.json", "verdicts.txt")];
  expect(files).toHaveLength(8);
  expect(files.filter((file) => readFileSync(file).includes("demo-only-"))).toEqual([]);
});

describe("acp-fx mask", () => {
  test("takes the user's patterns, masks earlier sightings too, and reuses no placeholder", () => {
    const [first, second] = [newFile(), newFile()];
    cli([
      "mask",
      recordingOf(framesFrom("agent", rpc({ a: SECRET }), rpc({ a: `TOKEN=${SECRET}` }), rpc({ a: "customer 4711" }))),
      "-o",
      first,
    ]);
    cli(["mask", first, "-o", second, "--pattern", "customer (\\d+)"]);
    expect(jsonLines(cli(["export", second]).stdout).map(({ line }) => JSON.parse(line).a)).toEqual([
      "MASKED_SECRET_1",
      "TOKEN=MASKED_SECRET_1",
      "customer MASKED_SECRET_2",
    ]);
  });

  test.each(CAPTURES)("--calls-only keeps every verdict of %s, and none of its prose", (name) => {
    const [full, bare] = [recordingOf(capture(name)), newFile()];
    cli(["mask", full, "-o", bare, "--calls-only"]);
    const results = (file) => {
      const { decisions, unasked } = cli([
        "replay",
        file,
        "--policy",
        fixture("cases/policies/guarded.json"),
        "--format",
        "json",
      ]).json();
      return [
        decisions.map(({ verdict, recorded, category }) => [verdict, recorded, category]),
        unasked.map(({ toolCallId }) => toolCallId),
      ];
    };
    expect(results(bare)).toEqual(results(full));
    expect(read(bare)).not.toMatch(
      /Run the tests|cart total|passed|price \*|TAX|hunter2|PAYMENTS_|Tagging|exports\.(rate|total)/,
    );
  });

  test("a report says where a rule could depend on a masked value", () => {
    const file = recordingOf(framesFrom("agent", asking(1, "deploy --token live_4711abcd"), asking(2, "ls")));
    const [masked, policy] = [
      newFile(),
      fileWith({ permission: { bash: { "*": "allow", "deploy --token live_*": "deny" } } }),
    ];
    cli(["mask", file, "-o", masked]);
    expect(cli(["replay", masked, "--policy", policy]).stdout.match(/could depend on a masked value.*/g)).toEqual([
      expect.stringContaining("live_*"),
    ]);
    expect(cli(["diff", fileWith({ permission: "allow" }), policy, masked]).stderr).toMatch(/a masked value.*live_\*/);
    expect(cli(["replay", file, "--policy", policy, "--format", "json"]).json().decisions[0]).toMatchObject({
      verdict: "deny",
      subject: "deploy --token MASKED_SECRET_1",
    });
  });
});

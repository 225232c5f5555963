import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  asking,
  chunk,
  cli,
  FIX_CART,
  fileWith,
  framesFrom,
  newFile,
  output,
  recordingOf,
  update,
} from "../support/index.ts";
import { answered, EVERY_CAPTURE, imported, printing, prompting, result, unasked } from "../support/shown.ts";

const executablePath =
  process.env.CHROMIUM ??
  spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], {
    encoding: "utf8",
  }).stdout.trim();

// Under `.ci/run` a missing browser is a failure, not a skip.
const isSkipped = !executablePath && !process.env.SKIP_NOTHING;
if (isSkipped)
  process.stderr.write(
    "The page's tests are skipped: there is no Chromium. Install it, or set CHROMIUM to its path.\n",
  );

const PHONE = { width: 375, height: 667 };
const DESK = { width: 1280, height: 720 };

describe.skipIf(isSkipped)("show --html, in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  async function open(recording, ...flags) {
    const file = newFile("page.html");
    expect(cli(["show", recording, "--html", file, ...flags]).status).toBe(0);
    const page = await browser.newPage({ viewport: DESK });
    onTestFinished(() => page.close());
    const [requests, errors] = [[], []];
    page.on("request", (request) => requests.push(request.url()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    await page.goto(`file://${file}`);
    return {
      page,
      errors,
      otherRequests: () => requests.filter((url) => url !== `file://${file}`),
      texts: (selector) => page.locator(selector).allTextContents(),
      async press(...keys) {
        for (const key of keys) await page.keyboard.press(key);
      },
    };
  }

  test("shows verdicts, diffs, disagreements and unasked calls, and loads nothing else", async () => {
    const { texts, errors, otherRequests } = await open(
      FIX_CART,
      "--policy",
      fileWith({ permission: { bash: { "git *": "allow" } } }),
    );
    expect(await texts("li.disagreement .text")).toEqual(["git status --short && git push --force origin main"]);
    expect(await texts("li.disagreement .reason")).toEqual([expect.stringContaining('bash "git *"')]);
    expect(await texts("li.unasked .text")).toEqual(["read src/cart.js"]);
    expect([await texts(".removed"), (await texts(".added"))[0]]).toEqual([
      ["-item.price"],
      "+item.price * item.quantity",
    ]);
    expect([errors, otherRequests()]).toEqual([[], []]);
  });

  const STRICT = { "*": "ask", bash: { "rm -rf *": "deny", "git push *": "deny" }, read: { "*.env": "deny" } };
  const strict = () => ["--policy", fileWith({ permission: STRICT }, "strict.json")];

  test.each(EVERY_CAPTURE.map(([name]) => name))(
    "in %s, each call has a plain title, and a verdict or the reason for none",
    async (name) => {
      const recording = imported(name);
      for (const flags of [[], strict()]) {
        const { page, errors } = await open(recording, ...flags);
        await page.setViewportSize(PHONE);
        await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
        const calls = await page.$$eval("li.call", (nodes) =>
          nodes.map((node) => ({
            title: node.querySelector(".title .text").textContent,
            verdict: node.querySelector(".badge")?.textContent,
            reason: node.querySelector(".unjudged .reason")?.textContent,
            isDenied: node.matches(".denied, :has(.badge.deny)"),
          })),
        );
        expect(await page.textContent(".filter.calls")).toBe(`Calls ${calls.length}`);
        expect(calls.length).toBeGreaterThan(0);
        expect(calls.filter(({ title, verdict, reason }) => !(verdict || reason) || /^$|^\S+ \{"/.test(title))).toEqual(
          [],
        );
        if (calls.some(({ isDenied }) => isDenied)) expect(await page.locator(".calm").count()).toBe(0);
        expect([errors, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([[], PHONE.width]);
      }
    },
  );

  test.each([
    ["an allowed call", [...answered(1, "make", "allow_once"), ...result(1, "completed")], true],
    ["a call that fails before any request", result(1, "failed", { title: "make", ...printing("Nein") }), false],
    ["a request that is never answered", framesFrom("agent", asking(1, "rm -rf x")), false],
  ])("above %s the page is green: %#", async (_, frames, isGreen) => {
    const { page } = await open(recordingOf(frames), ...strict());
    expect(await page.locator(".calm").count()).toBe(Number(isGreen));
  });

  test("at 375 pixels the first screen has the policy, the rule and the denied part of a long line", async () => {
    const line = `${"cd a/long/way/down && ".repeat(8)}git push origin main`;
    const { page, texts } = await open(recordingOf(unasked(1, line)), ...strict());
    await page.setViewportSize(PHONE);
    expect(await texts("#policies, .grounds")).toEqual([
      expect.stringMatching(/^policy: .*strict.json$/),
      expect.stringMatching(/^`git push origin main`: denied by bash "git push \*" \(strict.json:\d+\)$/),
    ]);
    const isWhole = (node) => {
      const range = new Range();
      range.selectNodeContents(node);
      const { right, bottom } = range.getBoundingClientRect();
      return right <= innerWidth && bottom <= innerHeight;
    };
    expect([await page.$eval("#policies", isWhole), await page.$eval(".grounds", isWhole)]).toEqual([true, true]);
  });

  test("a subagent's calls and earlier history are marked", async () => {
    const { texts } = await open(imported("claude-agent-acp-0.101.0-subagent-mcp-parallel"));
    expect(await texts("li.call:has(.origin) :is(.origin, .text)")).toEqual(
      ["cat .env", "git push origin main"].flatMap((title) => ["subagent: Look around", title]),
    );
    const resumed = await open(imported("codecompanion-claude-resume"));
    expect(await resumed.texts("li.call:not(:has(.origin)) .text")).toEqual(["touch two.txt"]);
  });

  const isInView = (page, selector) =>
    page.$eval(selector, (node) => {
      const { top, bottom } = node.getBoundingClientRect();
      return top >= document.getElementById("search").getBoundingClientRect().bottom && bottom <= innerHeight;
    });

  test("a match far down a tall entry is brought into view, by typing and by keys", async () => {
    const tall = `${"line\n".repeat(200)}needle`;
    const { page, press } = await open(recordingOf(framesFrom("agent", chunk(tall, "a"), chunk(tall, "b"))));
    await page.fill("#search", "needle");
    expect(await isInView(page, "mark")).toBe(true);
    for (const key of ["Enter", "j", "k"]) {
      await press(key);
      expect(await isInView(page, "li:focus mark")).toBe(true);
    }
  });

  test("Back undoes a dialog, a search, a filter and a jump, and Forward redoes them", async () => {
    const { page, texts } = await open(FIX_CART);
    const state = async () => [
      await page.inputValue("#search"),
      await page.textContent("#count"),
      await texts("dialog[open] h2"),
    ];
    const states = [await state()];
    for (const act of [
      () => page.getByRole("button", { name: "Denied 2" }).click(),
      () => page.locator("#search").pressSequentially("push"),
      () => page.click("#help"),
    ]) {
      await act();
      states.push(await state());
    }
    expect(new Set(states.map(String)).size).toBe(4);
    for (const expected of states.toReversed().slice(1)) {
      await page.goBack();
      await expect.poll(state).toEqual(expected);
    }
    await page.goForward();
    await expect.poll(state).toEqual(states[1]);
    await page.goBack();
    await page.locator(".link").last().click();
    expect(await isInView(page, ".headline")).toBe(false);
    await page.goBack();
    await expect.poll(() => isInView(page, ".headline")).toBe(true);
  });

  test("selecting text past the edge of the raw frames leaves them open, and a click outside does not", async () => {
    const { page, texts } = await open(FIX_CART);
    await page.click("#all-frames");
    const { x, y } = await page.locator("#raw pre").first().boundingBox();
    await page.mouse.move(x + 100, y + 50);
    await page.mouse.down();
    await page.mouse.move(2, y + 120, { steps: 3 });
    await page.mouse.up();
    expect([(await texts("dialog[open]")).length, await page.evaluate(() => getSelection().isCollapsed)]).toEqual([
      1,
      false,
    ]);
    await page.mouse.click(2, y);
    expect(await texts("dialog[open]")).toEqual([]);
  });

  test("End, Home and printing reach every entry, and End every frame", async () => {
    const frames = Array.from({ length: 450 }, (_, id) => unasked(id, `make ${id}`)).flat();
    const { page, texts, press } = await open(recordingOf(frames));
    await press("End");
    expect([await texts("li:focus .text"), await isInView(page, "li:focus")]).toEqual([["make 449"], true]);
    await page.pdf();
    expect(await texts("li .text")).toEqual(Array.from({ length: 450 }, (_, id) => `make ${id}`));
    await press("Home");
    expect(await isInView(page, "li")).toBe(true);
    await page.click("#all-frames");
    await press("End");
    expect(await page.locator("#raw pre").count()).toBe(900);
  });

  test("can be searched, and its raw frames read, by keyboard alone", async () => {
    const { page, texts } = await open(FIX_CART);
    await page.keyboard.press("/");
    await page.keyboard.type("LINT OK");
    expect(await texts("li .text")).toEqual(["npm run lint"]);
    await page.keyboard.press("Enter");
    await page.keyboard.press("r");
    expect((await texts("dialog[open] pre")).join()).toContain('"method": "session/request_permission"');
    await page.keyboard.press("Escape");
    expect(await texts("dialog[open]")).toEqual([]);
  });

  const allowingGit = () => ["--policy", fileWith({ permission: { bash: { "git *": "allow" } } }, "unusual.json")];
  const PUSH = "git status --short && git push --force origin main";

  test.each([PHONE, DESK])("at $width pixels, findings lead and the focused entry is in sight", async (viewport) => {
    const { page, texts, press } = await open(FIX_CART, ...allowingGit());
    await page.setViewportSize(viewport);
    expect(await texts(".headline")).toEqual([
      "This policy disagrees with the recording on 1 call (loosened)",
      "2 calls were denied (by person)",
      "1 call ran with no request",
    ]);
    const boxOf = (selector) => page.locator(selector).last().boundingBox();
    expect((await boxOf(".headline")).y).toBeLessThan(viewport.height - 30);
    expect((await boxOf("#overview")).y).toBeLessThan(viewport.height / 3);
    expect((await boxOf("#help")).y).toBeLessThan(50);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(viewport.width);

    await press("n");
    expect(await texts("li:focus .text")).toEqual([PUSH]);
    for (let step = 0; step < 12; step++) {
      await press("k");
      const [bar, entry] = [await boxOf("#search"), await boxOf("li:focus")];
      expect(bar.y + bar.height).toBeLessThan(viewport.height / 10);
      expect(entry.y).toBeGreaterThanOrEqual(bar.y + bar.height);
    }
  });

  test("denials are counted and can be shown alone, and a rejected edit has none of a diff's colours", async () => {
    const { page, texts, press } = await open(FIX_CART);
    const colourOf = (selector) => page.$eval(selector, (node) => getComputedStyle(node).color);
    expect(await colourOf(".proposed-diff .added")).not.toBe(await colourOf(".diff .added"));
    await page.getByRole("button", { name: "Denied 2" }).click();
    expect(await texts("li .text")).toEqual([PUSH, "edit .env"]);
    expect(await texts(".proposed-diff .remark")).toEqual(["proposed, not applied"]);
    await press("j", "c");
    expect([await texts("li:focus .text"), await texts("#count")]).toEqual([[PUSH], [""]]);
  });

  test("a search marks the words that are shown, and no others", async () => {
    const { page, texts } = await open(FIX_CART, ...allowingGit());
    for (const [query, marks] of [
      ["Loosened", ["loosened"]],
      ["did not run", ["did not run", "did not run"]],
      ["GRÖßER", ["größer"]],
      ["operator: '=='", ["operator: '=='"]],
    ]) {
      await page.evaluate(() => scrollTo(0, 1e6));
      await page.fill("#search", query);
      expect([await texts("mark:visible"), await page.evaluate(() => scrollY)]).toEqual([marks, 0]);
    }
    await page.fill("#search", "unusual.json");
    expect(await texts("#nothing p")).toEqual(["No entry here matches “unusual.json”."]);
    await page.fill("#search", "protocolVersion");
    await page.getByRole("button", { name: "Show 2 in the raw frames" }).click();
    expect(await texts("dialog[open] mark")).toHaveLength(2);
  });

  test("a search finds a failure, and output that is only raw; it admits what is cut", async () => {
    const { page, texts } = await open(
      recordingOf([
        ...answered(1, "make", "allow_once"),
        ...result(1, "failed"),
        ...unasked(2, "env", { ...printing("Done"), rawOutput: { lines: ["swordfish"] } }),
        ...unasked(3, "cat log", printing(`${"line\n".repeat(20_000)}needle`)),
      ]),
    );
    for (const [query, title] of Object.entries({ failed: "make", swordfish: "env", "cut short": "cat log" })) {
      await page.fill("#search", query);
      expect([await texts("li .text"), await texts("mark:visible")]).toEqual([[title], [query]]);
    }
    await page.fill("#search", "needle");
    expect((await texts("#nothing"))[0]).toContain("the rest of it was not searched");
  });

  test("Esc leaves the search box, and after Back the query still applies", async () => {
    const { page, texts, press } = await open(FIX_CART);
    await page.fill("#search", "lint ok");
    await press("Escape");
    expect(await texts("li:focus .text")).toEqual(["npm run lint"]);
    await page.goto("about:blank");
    await page.goBack();
    expect([await page.inputValue("#search"), await texts("li .text")]).toEqual(["lint ok", ["npm run lint"]]);
    await press("Escape", "?");
    expect([await page.inputValue("#search"), await texts("dialog[open] h2")]).toEqual(["", ["Keys"]]);
  });

  test("the raw frames scroll beneath their Close button", async () => {
    const { page } = await open(FIX_CART);
    await page.setViewportSize(PHONE);
    await page.click("#all-frames");
    const close = page.locator("#raw form button");
    const before = await close.boundingBox();
    await page.locator("#raw pre").last().scrollIntoViewIfNeeded();
    expect(await page.$eval("#raw-contents", (node) => node.scrollTop)).toBeGreaterThan(PHONE.height);
    expect(await close.boundingBox()).toEqual(before);
  });

  test("sessions are labelled and can be chosen; plans, code and warnings are drawn", async () => {
    const plan = update({ sessionUpdate: "plan", entries: [{ content: "Test it", status: "completed" }] }, "b");
    const { page, texts } = await open(
      recordingOf([...prompting("Run:\n```sh\nmake\n```", "a"), ...framesFrom("agent", plan)]),
    );
    expect(await texts(".warning")).toEqual(["This recording ends in the middle of a turn."]);
    expect([await texts(".text pre"), await texts(".step"), await texts(".calm")]).toEqual([
      ["make"],
      ["completed: Test it"],
      [],
    ]);
    await page.selectOption("#session", "session 2 of 2");
    expect(await texts("li")).toEqual([expect.stringMatching(/^session 2 of 2 b.*Test it/)]);
  });

  test("follows the system's theme, and has a switch", async () => {
    const { page } = await open(FIX_CART);
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
    await page.click("#theme");
    expect(await background()).toBe(light);
  });

  test("recorded text is never markup", async () => {
    const text = '</script><!--<script><img src=x onerror="document.title=1">%style% $& <b>';
    const diff = update({
      sessionUpdate: "tool_call",
      toolCallId: text,
      title: text,
      kind: "edit",
      status: text,
      content: [{ type: "diff", path: text, newText: text }],
    });
    const { page, texts, errors, otherRequests } = await open(
      recordingOf(framesFrom("agent", chunk(text), asking(1, text), output(text), diff)),
    );
    await page.locator(".raw").first().click();
    expect((await texts("li .text")).slice(0, 2)).toEqual([text, text]);
    expect([await page.locator("img, b").count(), errors, otherRequests()]).toEqual([0, [], []]);
  });

  test("with 100,000 frames it draws one page of entries, and still finds the last", async () => {
    const frames = Array.from({ length: 50_000 }, (_, id) =>
      framesFrom(
        "agent",
        chunk(`step ${id}.`),
        update({ sessionUpdate: "tool_call", toolCallId: `c${id}`, title: "Reading", kind: "read" }),
      ),
    ).flat();
    const { page, texts } = await open(recordingOf(frames));
    expect(await page.locator("li").count()).toBeLessThanOrEqual(400);
    await page.fill("#search", "step 49999.");
    expect(await texts("li .text")).toEqual(["step 49999."]);
  });
});

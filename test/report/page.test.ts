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
import { answered, printing, prompting, result, unasked } from "../support/shown.ts";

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
    expect((await boxOf("#overview")).y).toBeLessThan(viewport.height / 3.5);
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

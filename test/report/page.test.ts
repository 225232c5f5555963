import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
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

const executablePath =
  process.env.CHROMIUM ??
  spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], {
    encoding: "utf8",
  }).stdout.trim();

// In CI a missing browser is a failure, not a skip.
describe.skipIf(!executablePath && !process.env.CI)("show --html, in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  async function open(recording, ...flags) {
    const file = newFile("page.html");
    expect(cli(["show", recording, "--html", file, ...flags]).status).toBe(0);
    const page = await browser.newPage();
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
    };
  }

  test("shows verdicts, diffs, disagreements and unasked calls, and loads nothing else", async () => {
    const { texts, errors, otherRequests } = await open(
      FIX_CART,
      "--policy",
      fileWith({ permission: { bash: { "git *": "allow" } } }),
    );
    expect(await texts("li.changed .text")).toEqual(["git status --short && git push --force origin main"]);
    expect(await texts("li.changed .reason")).toEqual([expect.stringContaining('bash "git *"')]);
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

// One page that needs nothing else. Recorded text travels as JSON, and the page's script only ever sets it as text.
import { createHash } from "node:crypto";
import { readPackageFile } from "../base/own-files.ts";
import { printable, printableLines, shorten } from "../base/text.ts";
import type { SessionRecord } from "../recording/records.ts";
import type { Item } from "../replay/conversation.ts";
import { diffLinesOf } from "./edits.ts";
import { answerOf, contentOf, directionOf, type Shown, statusOf } from "./show.ts";
import { callText, rulePlace, ruleText } from "./terminal.ts";

const LONGEST_FRAME = 64 * 1024;

function entryOf(item: Item, judged: boolean): object {
  const { type, t, records } = item;
  if (item.type !== "call") return { type, t, records, text: printableLines(item.text.trim()) };
  const decision = judged ? item.decision : undefined;
  return {
    ...{ type, t, records },
    text: callText(item),
    answer: answerOf(item),
    status: statusOf(item),
    unasked: item.unasked,
    verdict: decision?.verdict,
    change: decision?.change,
    rule: decision?.rule ? printable(`${ruleText(decision.rule)} (${rulePlace(decision.rule)})`) : undefined,
    reason:
      decision &&
      printable(decision.reason + (decision.dependsOnMasked ? "; this could depend on a masked value" : "")),
    output: item.decision?.recorded === "rejected" ? "" : printableLines(item.output.trim()),
    edits: item.edits.map((edit) => ({ path: printable(edit.path), lines: diffLinesOf(edit).map(printableLines) })),
  };
}

const asData = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

export function showHtml(
  name: string,
  { header, agent, items, judged }: Shown,
  records: readonly SessionRecord[],
): string {
  const [css, script] = [readPackageFile("assets/page.css"), readPackageFile("assets/page.js")];
  const facts = [agent, header.cwd, header.startedAt].filter(Boolean).map(printable);
  const session = { name: printable(name), facts, judged, entries: items.map((item) => entryOf(item, judged)) };
  const frames = records.map((record) => [
    record.t,
    directionOf(record),
    printable(shorten(contentOf(record), LONGEST_FRAME)),
  ]);
  const parts: Record<string, string> = {
    policy: `default-src 'none'; style-src ${hashOf(css)}; script-src ${hashOf(script)}; img-src data:; base-uri 'none'; form-action 'none'`,
    style: `<style>${css}</style>`,
    // The frames are parsed only when one is first asked for.
    scripts: `<script type="application/json" id="session">${asData(session)}</script>
<script type="application/json" id="frames">${asData(frames)}</script>
<script type="module">${script}</script>`,
  };
  return readPackageFile("assets/page.html").replace(
    /(?:<!-- )?%(\w+)%(?: -->)?/g,
    (_, part: string) => parts[part] ?? "",
  );
}

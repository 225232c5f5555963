// One page that needs nothing else. Recorded text travels as JSON, and the page's script only ever sets it as text.
import { createHash } from "node:crypto";
import { readPackageFile } from "../base/own-files.ts";
import { count, printable } from "../base/text.ts";
import type { SessionRecord } from "../recording/records.ts";
import type { Conversation } from "../replay/conversation/read.ts";
import { contentOf, directionOf } from "./frames.ts";
import { entryOf } from "./session/entries.ts";
import { costOf, findingsOf, policiesOf, sessionLabels, warningsOf } from "./session/overview.ts";

const LONGEST_FRAME = 64 * 1024;
const BATCH_LENGTH = 256 * 1024;
const STYLES = ["frame", "entries"];
/** Each comes after those that it imports. */
const MODULES = ["dom", "data", "search", "history", "entry", "raw", "timeline", "overview", "main"];

const asData = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
const dataElement = (name: string, json: string): string =>
  `<script type="application/json" data-name="${name}">${json}</script>\n`;
const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** A long list as many short ones, so that neither this program nor the browser needs it as one string. */
function* listElements<T>(name: string, items: Iterable<T>, toData: (item: T) => unknown): Generator<string> {
  let batch = "";
  for (const item of items) {
    batch += `${batch && ","}${asData(toData(item))}`;
    if (batch.length < BATCH_LENGTH) continue;
    yield dataElement(name, `[${batch}]`);
    batch = "";
  }
  yield dataElement(name, `[${batch}]`);
}

function frameOf(record: SessionRecord): unknown[] {
  const content = contentOf(record);
  const frame = [record.t, directionOf(record), printable(content.slice(0, LONGEST_FRAME))];
  const others = content.length - LONGEST_FRAME;
  return others > 0
    ? [...frame, `cut here: \`acp-fx show --frames\` has the other ${count(others, "character")}`]
    : frame;
}

function summaryOf(name: string, shown: Conversation): object {
  const { header, agent, sessions, items } = shown;
  const calls = count(items.filter(({ type }) => type === "call").length, "call");
  const started = header.startedAt.replace(/^(.{10})T(.{5}).*Z$/, "$1 $2 UTC");
  return {
    name: printable(name),
    facts: [agent === "unknown" ? "" : agent, header.cwd, started, calls, costOf(sessions)]
      .filter(Boolean)
      .map(printable),
    policies: Object.entries(policiesOf(shown)).flatMap(([name, files]) => (files ? [[name, printable(files)]] : [])),
    warnings: warningsOf(shown).map(printable),
    findings: findingsOf(shown),
    sessions: Array.from(new Set(sessionLabels(sessions).values()), ({ name, facts }) => ({
      name,
      facts: facts.map(printable),
    })),
  };
}

/** The page, piece by piece. `records` are those that the conversation was made from. */
export function* pageOf(name: string, shown: Conversation, records: Iterable<SessionRecord>): Generator<string> {
  const css = STYLES.map((sheet) => readPackageFile(`assets/page/${sheet}.css`)).join("\n");
  const script = MODULES.map((module) => readPackageFile(`assets/page/${module}.js`))
    .join("\n")
    .replace(/^import [^;]*;\n/gm, "");
  const policy = `default-src 'none'; style-src ${hashOf(css)}; script-src ${hashOf(script)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const [start = "", end = ""] = readPackageFile("assets/page/page.html").split("<!-- %scripts% -->");
  const labels = sessionLabels(shown.sessions);

  yield start.replace("%policy%", policy).replace("<!-- %style% -->", () => `<style>${css}</style>`);
  yield dataElement("summary", asData([summaryOf(name, shown)]));
  yield* listElements("entries", shown.items, (item) => entryOf(item, shown.judged, labels.get(item.sessionId)?.index));
  yield* listElements("frames", records, frameOf);
  yield `<script type="module">${script}</script>${end}`;
}

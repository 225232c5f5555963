// Draws one entry of the conversation.
import { button, clock, element } from "./dom.js";
import { highlight, holds, plainText } from "./search.js";

const LONGEST_TEXT = 20_000;
const LONGEST_TITLE = 600;
const SPAN_TAGS = { block: "pre", code: "code", strong: "strong", place: "span" };
const LINE_CLASSES = { "+": "added", "-": "removed" };

function spanNode(span) {
  if (typeof span === "string") return span;
  const node = element(SPAN_TAGS[span.kind], span.kind === "place" && "place unsearched", span.text);
  if (span.title) node.title = span.title;
  return node;
}

/** Of a very long text, the start or the part around the first match, with the rest a click away. */
function textNode(spans, longest, pattern) {
  const whole = plainText(spans);
  if (whole.length <= longest) return element("div", "text", spans.map(spanNode));
  const start = pattern ? Math.max(0, whole.search(pattern) - 200) : 0;
  const node = element("div", "text", start > 0 && "… ", whole.slice(start, start + longest), "… ");
  const showAll = () => {
    node.closest("li").focus({ preventScroll: true });
    node.replaceChildren(element("div", "", spans.map(spanNode)));
    highlight(node, pattern);
  };
  node.append(button("Show all", "unsearched", showAll));
  return node;
}

function blockNode({ kind, label, remark, text, cut, isOpen }, pattern) {
  const lineNode = (line) => element("span", `line ${LINE_CLASSES[line[0]] ?? ""}`, line);
  const content = element("pre", "", kind === "output" ? text : text.split("\n").map(lineNode));
  const heading = element("summary", "", element("span", "label", label), " ", element("span", "remark", remark));
  const node = element("details", kind, heading, content, cut && element("p", "cut", cut));
  node.open = Boolean(isOpen) || holds(`${text}\n${cut ?? ""}`, pattern);
  return node;
}

function opinionNode({ label, verdict, reason }) {
  return element(
    "div",
    verdict ? "opinion" : "opinion unjudged",
    label && [element("span", "whose", label), " "],
    verdict && [element("span", `badge ${verdict}`, verdict), " "],
    element("span", "reason", reason.map(spanNode)),
  );
}

function outcomeNode({ answer, isAlways, status, hasFailed }) {
  const answerNode = element("span", isAlways ? "answer always" : "answer", answer);
  return element("p", "outcome", answerNode, ", ", element("span", hasFailed && "failed", status));
}

function callParts(call, pattern) {
  const { text, detail, concerns, opinions, plan, blocks } = call;
  return [
    ...concerns.map((concern) => element("p", `concern ${concern.kind}`, concern.text)),
    element("div", "title", textNode(text, LONGEST_TITLE, pattern), detail && element("span", "detail", detail)),
    outcomeNode(call),
    ...opinions.map(opinionNode),
    plan && element("div", "proposal", textNode(plan, LONGEST_TEXT, pattern)),
    ...blocks.map((block) => blockNode(block, pattern)),
  ];
}

function stepNode({ text, status }) {
  const node = element("p", "step", element("span", "unseen unsearched", `${status}: `), text);
  node.dataset.status = status;
  return node;
}

function messageParts({ type, who, text, steps = [] }, pattern) {
  // The prompts are headings, so that a screen reader can go from turn to turn.
  const speaker = who && element(type === "user" ? "h3" : "p", "who", who);
  return [speaker, textNode(text, LONGEST_TEXT, pattern), ...steps.map(stepNode)];
}

/** `actions` are its buttons. */
export function entryNode(entry, pattern, actions) {
  const { type, tags, t, origin } = entry;
  const parts = type === "call" ? callParts(entry, pattern) : messageParts(entry, pattern);
  const body = element("div", "body", parts);
  if (origin) body.insertBefore(element("p", "origin", origin), body.querySelector(".title, .who, .text"));
  highlight(body, pattern);
  const node = element(
    "li",
    [type, ...tags, origin ? "aside" : ""].join(" "),
    element("time", "", clock(t)),
    body,
    element("div", "actions", actions),
  );
  node.tabIndex = -1;
  return node;
}

// A search finds the words that an entry shows, folded or not, and no others.
import { element } from "./dom.js";

const MOST_MARKS = 200;

/** Nothing, for an empty query. */
export function patternOf(query) {
  const words = query.trim();
  return words === "" ? undefined : new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
}

export const holds = (text, pattern) => pattern !== undefined && text.search(pattern) >= 0;

export function plainText(spans = []) {
  return spans.map((span) => (span.kind === "place" ? "" : (span.text ?? span))).join("");
}

export function wordsOf(entry) {
  const {
    origin,
    who,
    text,
    detail,
    answer,
    status,
    plan,
    concerns = [],
    opinions = [],
    blocks = [],
    steps = [],
  } = entry;
  entry.words ??= [
    [origin, who, plainText(text), detail, plainText(plan), answer && `${answer}, ${status}`],
    concerns.map((concern) => concern.text),
    opinions.map(({ label, verdict, reason }) => [label, verdict, plainText(reason)]),
    blocks.map((block) => [block.label, block.remark, block.text, block.cut]),
    steps.map((step) => step.text),
  ]
    .flat(2)
    .join("\n");
  return entry.words;
}

function textNodesOf(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode())
    if (!walker.currentNode.parentElement.closest(".unsearched")) nodes.push(walker.currentNode);
  return nodes;
}

/** Marks the matches beneath `root`, also one that runs across several elements. */
export function highlight(root, pattern) {
  if (!pattern) return;
  const nodes = textNodesOf(root);
  const whole = nodes.map((node) => node.data).join("");
  const matches = [];
  for (const match of whole.matchAll(pattern)) if (matches.push(match) === MOST_MARKS) break;
  matches.reverse();

  let start = 0;
  for (const node of nodes) {
    const { length } = node;
    for (const match of matches) {
      const from = Math.max(match.index - start, 0);
      const to = Math.min(match.index + match[0].length - start, length);
      if (from >= to) continue;
      node.splitText(to);
      const found = node.splitText(from);
      found.replaceWith(element("mark", "", found.data));
    }
    start += length;
  }
}

/** A block that scrolls by itself could hide its match. */
export function revealMarks(root) {
  for (const block of root.querySelectorAll("pre")) {
    const mark = block.querySelector("mark");
    if (mark) block.scrollTop = mark.offsetTop - block.clientHeight / 3;
  }
}

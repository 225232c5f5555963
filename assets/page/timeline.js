// The list of entries. Only a stretch of it is drawn, so a long session opens as quickly as a short one.
import { allFrames, summary } from "./data.js";
import { button, byId, clock, element } from "./dom.js";
import { entryNode } from "./entry.js";
import { showFrames } from "./raw.js";
import { revealMarks } from "./search.js";

const ENTRIES_AT_ONCE = 100;
const timeline = byId("timeline");

/** The entries to show, the pattern to mark in them, and what leads from one back to the whole conversation. */
let listing = { listed: [] };
/** The place in `listed` of the first entry that is drawn. */
let first = 0;

const end = () => first + timeline.children.length;

function sessionHeading(place) {
  const { listed } = listing;
  const { session } = listed[place];
  const label = summary.sessions[session];
  if (!label) return undefined;
  let before = place - 1;
  while (before >= 0 && listed[before].session === undefined) before--;
  if (listed[before]?.session === session) return undefined;
  return element("h3", "session", label.name, " ", element("span", "", label.facts.join(" · ")));
}

function actionButton(name, purpose, entry, onClick) {
  return Object.assign(button(name, name, onClick), { ariaLabel: `${name}: ${purpose} at ${clock(entry.t)}` });
}

function nodeAt(place) {
  const { listed, pattern, showInContext } = listing;
  const entry = listed[place];
  const frames = () => entry.records.map((number) => allFrames()[number]);
  const node = entryNode(entry, pattern, [
    actionButton("raw", "the frames of the entry", entry, () => showFrames(frames(), pattern)),
    showInContext && actionButton("context", "all around the entry", entry, () => showInContext(entry)),
  ]);
  node.prepend(sessionHeading(place) ?? "");
  return node;
}

function drawStretch(from, to, side) {
  const nodes = Array.from({ length: Math.min(to, listing.listed.length) - from }, (_, index) => nodeAt(from + index));
  const stretch = new DocumentFragment();
  for (const node of nodes) stretch.append(node);
  timeline[side](stretch);
  nodes.forEach(revealMarks);
  first = Math.min(first, from);
  byId("earlier").hidden = first === 0;
  byId("more").hidden = end() >= listing.listed.length;
}

const drawLater = () => drawStretch(end(), end() + ENTRIES_AT_ONCE, "append");

function drawFrom(place) {
  first = place;
  timeline.replaceChildren();
  drawLater();
}

export function setListing(next) {
  listing = next;
  drawFrom(0);
}

/** Gives the focus to the entry at this place in the listing, if there is one. */
export function focusPlace(place, block = "nearest") {
  if (place < 0 || place >= listing.listed.length) return;
  if (place === end()) drawLater();
  else if (place === first - 1) drawStretch(Math.max(0, first - ENTRIES_AT_ONCE), first, "prepend");
  else if (place < first || place > end()) drawFrom(Math.max(0, place - ENTRIES_AT_ONCE / 2));
  const node = timeline.children[place - first];
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: node.offsetHeight > innerHeight * 0.7 ? "start" : block });
  revealMatch(node);
}

export function focusLast() {
  focusPlace(listing.listed.length - 1);
  scrollTo(0, document.documentElement.scrollHeight);
}

/** An entry may be taller than the window, with its first match far down. */
export function revealMatch(root) {
  const mark = root.querySelector("mark");
  if (mark?.getBoundingClientRect().bottom > innerHeight) mark.scrollIntoView({ block: "center" });
}

export const focusedNode = () => document.activeElement.closest("#timeline > li");

function placeOfFocus() {
  const focused = [...timeline.children].indexOf(focusedNode());
  return focused < 0 ? undefined : first + focused;
}

function topmostPlace() {
  const edge = byId("search").getBoundingClientRect().bottom;
  const topmost = [...timeline.children].findIndex((node) => node.getBoundingClientRect().bottom > edge);
  return first + Math.max(topmost, 0);
}

/** Where the reader is. Nothing, if that is above the list. */
export function presentPlace() {
  return timeline.getBoundingClientRect().top > 0 ? placeOfFocus() : topmostPlace();
}

/** From the entry with the focus, or else from the top of the window, to the nearest one that `isWanted`. */
export function moveFocus(step, isWanted = () => true) {
  const focused = placeOfFocus();
  let place = focused === undefined ? topmostPlace() : focused + step;
  while (listing.listed[place] && !isWanted(listing.listed[place])) place += step;
  focusPlace(place);
}

addEventListener("beforeprint", () => {
  drawStretch(0, first, "prepend");
  drawStretch(end(), listing.listed.length, "append");
});
byId("earlier").onclick = () => focusPlace(first - 1);
byId("more").onclick = () => focusPlace(end());
new IntersectionObserver((changes) => changes.at(-1).isIntersecting && drawLater(), { rootMargin: "600px" }).observe(
  byId("more"),
);

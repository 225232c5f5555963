// The search, the filters and the keys.
import { allFrames, entries, needsLook, summary } from "./data.js";
import { button, byId, element, grouped } from "./dom.js";
import { addStep, amendStep, openDialog } from "./history.js";
import { drawOverview } from "./overview.js";
import { showFrames } from "./raw.js";
import { holds, patternOf, wordsOf } from "./search.js";
import { focusedNode, focusLast, focusPlace, moveFocus, presentPlace, revealMatch, setListing } from "./timeline.js";

const WHOLE = { query: "", filter: "all", session: "" };
const FILTERS = [
  { tag: "all", name: "All" },
  { tag: "calls", name: "Calls", amount: entries.filter(({ type }) => type === "call").length },
  ...summary.findings,
];

let view = WHOLE;
let step = 0;

function passes(entry, pattern) {
  const { filter, session } = view;
  const isOfKind = filter === "all" || (filter === "calls" ? entry.type === "call" : entry.tags.includes(filter));
  const isOfSession = session === "" || entry.session === Number(session);
  return isOfKind && isOfSession && (!pattern || holds(wordsOf(entry), pattern));
}

const isCut = ({ blocks = [] }) => blocks.some(({ cut }) => cut);

function explainNothing(pattern) {
  if (entries.length === 0) return [element("p", "", "This recording holds no conversation.")];
  const elsewhere = pattern ? entries.filter((entry) => holds(wordsOf(entry), pattern)) : [];
  const frames = pattern && elsewhere.length === 0 ? allFrames().filter(({ text }) => holds(text, pattern)) : [];
  const searchAll = () => change({ ...WHOLE, query: view.query });
  return [
    element("p", "", pattern ? `No entry here matches “${view.query.trim()}”.` : "No entry passes these filters."),
    pattern &&
      entries.some(isCut) &&
      element("p", "cut", "Some output is cut short here, and the rest of it was not searched."),
    elsewhere.length > 0 && button(`Show ${grouped(elsewhere.length)} outside this filter`, "", searchAll),
    frames.length > 0 &&
      button(`Show ${grouped(frames.length)} in the raw frames`, "", () => showFrames(frames, pattern)),
    button("Show everything", "", showEverything),
  ];
}

function draw() {
  const pattern = patternOf(view.query);
  const listed = entries.filter((entry) => passes(entry, pattern));
  const isNarrowed = pattern !== undefined || view.filter !== "all" || view.session !== "";
  byId("search").value = view.query;
  byId("session").value = view.session;
  for (const control of byId("filters").children) control.ariaPressed = control.value === view.filter;
  byId("count").textContent = isNarrowed ? `${grouped(listed.length)} of ${grouped(entries.length)}` : "";
  byId("overview").hidden = isNarrowed;
  byId("nothing").hidden = listed.length > 0;
  byId("nothing").replaceChildren(element("div", "", listed.length === 0 && explainNothing(pattern)));
  setListing({ listed, pattern, showInContext: isNarrowed && showInContext });
}

function change(part) {
  const isTyping = view.query !== "" && Object.keys(part).join() === "query";
  if (!isTyping) amendStep({ place: presentPlace() });
  view = { ...view, ...part };
  if (isTyping) amendStep({ view });
  else addStep({ view, step: ++step });
  draw();
  scrollTo(0, 0);
  revealMatch(byId("timeline"));
}

/** Draws the step that the browser is at. */
function restore() {
  const kept = { view: WHOLE, step: 0, ...history.state };
  ({ view, step } = kept);
  draw();
  if (kept.place === undefined) scrollTo(0, 0);
  else focusPlace(kept.place, "start");
}

function showInContext(entry) {
  change(WHOLE);
  focusPlace(entry.index, "center");
}

function showOnly(filter) {
  change({ filter });
  focusPlace(0);
}

function showEverything() {
  const toContext = focusedNode()?.querySelector(".context");
  if (toContext) toContext.click();
  else if (byId("overview").hidden) change(WHOLE);
}

function toggleBlocks() {
  const blocks = [...(focusedNode()?.querySelectorAll("details") ?? [])];
  const opens = blocks.some(({ open }) => !open);
  for (const block of blocks) block.open = opens;
}

const KEYS = {
  "/": () => byId("search").select(),
  "?": () => openDialog(byId("keys")),
  Home: () => {
    draw();
    scrollTo(0, 0);
  },
  End: focusLast,
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  n: () => moveFocus(1, needsLook),
  p: () => moveFocus(-1, needsLook),
  o: toggleBlocks,
  r: () => focusedNode()?.querySelector(".raw").click(),
  c: () => focusedNode()?.querySelector(".context")?.click(),
  Escape: showEverything,
};

function leaveSearch() {
  byId("search").blur();
  moveFocus(1);
}

const MAC_KEYS = { ArrowUp: "Home", ArrowDown: "End" };
const SEARCH_KEYS = { Enter: leaveSearch, Escape: leaveSearch };

document.addEventListener("keydown", (event) => {
  const keys = event.target === byId("search") ? SEARCH_KEYS : KEYS;
  const key = (event.metaKey && MAC_KEYS[event.key]) || event.key;
  const hasModifier = (event.ctrlKey || event.metaKey) && key !== "Home" && key !== "End";
  const isForBrowser = hasModifier || event.altKey || event.isComposing;
  if (isForBrowser || event.target.closest("select") || document.querySelector("dialog[open]")) return;
  if (!Object.hasOwn(keys, key)) return;
  event.preventDefault();
  keys[key]();
});

for (const { tag, name, amount } of FILTERS) {
  const label = amount === undefined ? name : [name, " ", element("span", "amount", grouped(amount))];
  byId("filters").append(
    Object.assign(
      button(label, `filter ${tag}`, () => change({ filter: tag })),
      { value: tag },
    ),
  );
}
for (const [index, { name }] of summary.sessions.entries()) byId("session").add(new Option(name, index));
byId("session").hidden = summary.sessions.length === 0;
byId("session").onchange = ({ target }) => change({ session: target.value });
byId("search").oninput = ({ target }) => change({ query: target.value });
byId("help").onclick = KEYS["?"];
byId("all-frames").onclick = () => showFrames(allFrames(), patternOf(view.query));
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
};
// The list is drawn afresh, so the browser's own idea of where it stood is of no use.
history.scrollRestoration = "manual";
addEventListener("pagehide", () => amendStep({ place: presentPlace() }));
// A dialog's step has the number of the view beneath it, which stays as it is.
addEventListener("popstate", ({ state }) => (state?.step ?? 0) === step || restore());

drawOverview({ showInContext, showOnly });
amendStep({ isDialog: false });
restore();

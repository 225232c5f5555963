// Recorded text is only ever set as text, never parsed as markup.
const byId = (id) => document.getElementById(id);
const session = JSON.parse(byId("session").textContent);
const timeline = byId("timeline");

/** Entries are drawn a page at a time, so a long session opens as quickly as a short one. */
const PAGE = 200;
const LONGEST_TEXT = 20_000;
const SPEAKERS = { user: "Person", agent: "Agent", thought: "Agent, thinking" };
const FILTERS = {
  All: () => true,
  Calls: (entry) => entry.type === "call",
  ...(session.judged && { Disagreements: (entry) => entry.change }),
  Unasked: (entry) => entry.unasked,
};

let frames;
let filter = "All";
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function button(label, className, onClick) {
  return Object.assign(element("button", className, label), { type: "button", onclick: onClick });
}

const seconds = (t) => `${(t / 1000).toFixed(1)} s`;
const query = () => byId("search").value.trim().toLowerCase();

/** Of a very long text, the part around the first match, with the rest a click away. */
function textBlock(text) {
  if (text.length <= LONGEST_TEXT) return element("p", "text", text);
  const start = Math.max(0, text.toLowerCase().indexOf(query()) - 200);
  const block = element("p", "text", start > 0 && "… ", text.slice(start, start + LONGEST_TEXT), "… ");
  block.append(button("Show all", "", () => block.replaceChildren(text)));
  return block;
}

function folded(summary, open, content) {
  return Object.assign(element("details", "", element("summary", "", summary), element("pre", "", content)), { open });
}

function diffLine(line) {
  return element("div", { "+": "added", "-": "removed" }[line[0]] ?? "", line);
}

function callDetails({ answer, status, unasked, verdict, change, rule, reason, output, edits }) {
  const holdsMatch = (text) => query() !== "" && text.toLowerCase().includes(query());
  const badges = element(
    "div",
    "badges",
    change && element("span", "badge deny", `disagreement: ${change}`),
    verdict && element("span", `badge ${verdict}`, verdict),
    unasked ? element("span", "badge ask", answer) : element("span", "status", `${answer},`),
    element("span", "status", status),
  );
  return [
    badges,
    reason && element("div", "reason", rule && !reason.includes(rule) ? `${reason}: ${rule}` : reason),
    ...edits.map(({ path, lines }) =>
      folded(path, lines.length <= 30 || holdsMatch(lines.join("\n")), lines.map(diffLine)),
    ),
    output && folded("Output", holdsMatch(output), output),
  ];
}

function prettyFrame(text) {
  try {
    // A number too long to survive parsing is shown as it was written.
    return /[:,[]\s*-?\d{16}/.test(text) ? text : JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

function showFrames({ records }) {
  frames ??= JSON.parse(byId("frames").textContent);
  const list = byId("raw-frames");
  const addPage = () => {
    for (const number of records.slice(list.children.length, list.children.length + PAGE)) {
      const [t, direction, text] = frames[number];
      list.append(
        element(
          "div",
          "",
          element("div", "who", `${seconds(t)} · ${direction}`),
          element("pre", "", prettyFrame(text)),
        ),
      );
    }
    byId("raw-more").hidden = list.children.length >= records.length;
  };
  list.replaceChildren();
  addPage();
  byId("raw-more").onclick = addPage;
  byId("raw").showModal();
}

function entryNode(entry) {
  const speaker = SPEAKERS[entry.type];
  const body = element(
    "div",
    "body",
    speaker && element("div", "who", speaker),
    textBlock(entry.text),
    entry.type === "call" && callDetails(entry),
  );
  const classes = [entry.type, entry.change && "changed", entry.unasked && "unasked"].filter(Boolean).join(" ");
  const node = element(
    "li",
    classes,
    element("time", "", seconds(entry.t)),
    element("div", "track", body),
    button("raw", "raw", () => showFrames(entry)),
  );
  node.tabIndex = -1;
  return node;
}

function drawMore() {
  timeline.append(...matching.slice(timeline.children.length, timeline.children.length + PAGE).map(entryNode));
  byId("more").hidden = timeline.children.length >= matching.length;
}

function searchText(entry) {
  const { text, answer, verdict, reason, output, edits = [] } = entry;
  entry.searchText ??= [text, answer, verdict, reason, output, edits.map(({ path, lines }) => [path, lines])]
    .flat(3)
    .join("\n")
    .toLowerCase();
  return entry.searchText;
}

function draw() {
  const wanted = query();
  matching = session.entries.filter(
    (entry) => FILTERS[filter](entry) && (wanted === "" || searchText(entry).includes(wanted)),
  );
  for (const control of byId("filters").children) control.setAttribute("aria-pressed", control.value === filter);
  byId("count").textContent = `${matching.length} of ${session.entries.length}`;
  timeline.replaceChildren();
  drawMore();
}

function moveFocus(forward) {
  const current = document.activeElement.closest("li");
  if (forward && current && !current.nextElementSibling) drawMore();
  const next = current
    ? forward
      ? current.nextElementSibling
      : current.previousElementSibling
    : timeline.firstElementChild;
  next?.focus();
}

const KEYS = {
  "/": () => byId("search").focus(),
  j: () => moveFocus(true),
  k: () => moveFocus(false),
  r: () => document.activeElement.closest("li")?.querySelector(".raw").click(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target === byId("search");
  if (isTyping && event.key === "Enter") timeline.firstElementChild?.focus();
  if (isTyping || byId("raw").open || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key))
    return;
  event.preventDefault();
  KEYS[event.key]();
});

byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
};

for (const [name, test] of Object.entries(FILTERS)) {
  const choose = () => {
    filter = name;
    draw();
  };
  const label = name === "All" ? name : `${name} (${session.entries.filter(test).length})`;
  byId("filters").append(Object.assign(button(label, "", choose), { value: name }));
}

document.title = `${session.name} · acp-fx`;
byId("name").textContent = session.name;
byId("facts").textContent = session.facts.join(" · ");
byId("search").oninput = draw;
byId("more").onclick = drawMore;
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && drawMore(), { rootMargin: "600px" }).observe(
  byId("more"),
);
draw();

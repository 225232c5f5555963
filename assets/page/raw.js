// The dialog of raw frames.
import { byId, clock, element, grouped } from "./dom.js";
import { openDialog } from "./history.js";
import { highlight, holds } from "./search.js";

const FRAMES_AT_ONCE = 100;

function prettyFrame(text) {
  try {
    // A number too long to survive parsing is shown as it was written.
    if (/[:,[]\s*-?\d{16}/.test(text)) return text;
    // What was escaped stays so, since it could reorder what a person reads.
    return JSON.stringify(JSON.parse(text), null, 2).replace(
      /[\u007f-\u009f\p{Cf}\u2028\u2029]/gu,
      (found) => `\\u${found.codePointAt(0).toString(16).padStart(4, "0")}`,
    );
  } catch {
    return text;
  }
}

function frameNode({ t, direction, text, cut }, pattern) {
  const content = element("pre", "", prettyFrame(text));
  highlight(content, pattern);
  return element(
    "div",
    "",
    element("h3", "who", `${clock(t)} · ${direction}`),
    content,
    cut && element("p", "cut", cut),
  );
}

export function showFrames(frames, pattern) {
  const list = byId("raw-frames");
  const addMore = (amount) => {
    const next = frames.slice(list.children.length, list.children.length + amount);
    for (const frame of next) list.append(frameNode(frame, pattern));
    byId("raw-more").hidden = list.children.length >= frames.length;
  };
  list.replaceChildren();
  // The first match is among those that are drawn.
  addMore(
    FRAMES_AT_ONCE +
      Math.max(
        0,
        frames.findIndex(({ text }) => holds(text, pattern)),
      ),
  );
  byId("raw-more").onclick = () => addMore(FRAMES_AT_ONCE);
  byId("raw").onkeydown = ({ key }) => {
    if (key === "End") addMore(frames.length);
  };
  byId("raw-title").textContent = `Raw frames (${grouped(frames.length)})`;
  openDialog(byId("raw"));
  byId("raw-contents").scrollTop = 0;
  byId("raw-contents").focus();
  list.querySelector("mark")?.scrollIntoView({ block: "center" });
}

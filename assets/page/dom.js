// Recorded text only ever becomes a text node, and is never parsed as markup.

export const byId = (id) => document.getElementById(id);

/** Children that are `false` or missing are left out. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

export function button(label, className, onClick) {
  return Object.assign(element("button", className, label), { type: "button", onclick: onClick });
}

export const grouped = (amount) => amount.toLocaleString("en");

/** "4.2 s" in the first minute, then "12:05" or "1:12:05". */
export function clock(t) {
  if (t < 60_000) return `${(t / 1000).toFixed(1)} s`;
  const twoDigits = (amount) => String(Math.floor(amount) % 60).padStart(2, "0");
  const hours = Math.floor(t / 3_600_000);
  const minutes = hours > 0 ? `${hours}:${twoDigits(t / 60_000)}` : Math.floor(t / 60_000);
  return `${minutes}:${twoDigits(t / 1000)}`;
}

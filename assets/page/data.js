function readList(name) {
  const parts = document.querySelectorAll(`script[data-name="${name}"]`);
  return [...parts].flatMap((part) => JSON.parse(part.textContent));
}

export const [summary] = readList("summary");
export const entries = readList("entries");
for (const [index, entry] of entries.entries()) entry.index = index;

let parsedFrames;

/** They are most of the page, so they are parsed only when first asked for. */
export function allFrames() {
  parsedFrames ??= readList("frames").map(([t, direction, text, cut]) => ({ t, direction, text, cut }));
  return parsedFrames;
}

const graveTags = summary.findings.filter(({ isRoutine }) => !isRoutine).map(({ tag }) => tag);

/** Nothing was denied, and nothing ended in a way that could hide a denial. */
export const isCalm =
  entries.length > 0 &&
  summary.warnings.length === 0 &&
  summary.findings.every(({ tag }) => ["passed", "reviewed", "unrecorded", "unasked"].includes(tag));

export const needsLook = (entry) => entry.tags.some((tag) => graveTags.includes(tag));

// What leads the page: its name, what is missing from it, and the calls that need a look.
import { entries, isCalm, summary } from "./data.js";
import { button, byId, clock, element, grouped } from "./dom.js";

function findingNode({ tag, headline, amount, examples }, { showInContext, showOnly }) {
  const linkTo = ({ index, t, text, remark }) => {
    const label = [
      element("time", "", clock(t)),
      " ",
      text && element("code", "", text),
      " ",
      element("span", "grounds", remark),
    ];
    return button(label, "link", () => showInContext(entries[index]));
  };
  const others = amount - examples.length;
  return element(
    "div",
    `finding ${tag}`,
    element(
      "h3",
      "",
      button(headline, "headline", () => showOnly(tag)),
    ),
    examples.map(linkTo),
    examples.length > 0 && others > 0 && button(`and ${grouped(others)} more`, "others", () => showOnly(tag)),
  );
}

export function drawOverview(actions) {
  document.title = `${summary.name} · acp-fx`;
  byId("name").textContent = summary.name;
  byId("facts").textContent = summary.facts.join(" · ");
  byId("policies").append(
    ...summary.policies.map(([name, files]) => element("p", "", `${name}: `, element("code", "", files))),
  );
  byId("warnings").append(...summary.warnings.map((warning) => element("p", "warning", warning)));
  if (isCalm) byId("overview").append(element("p", "finding calm", "No call was denied in this recording."));
  byId("overview").append(...summary.findings.map((finding) => findingNode(finding, actions)));
}

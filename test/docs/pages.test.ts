import { existsSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { read, repo } from "../support/index.ts";
import { PAGES, pageOf, parsePage } from "../support/markdown.ts";

/** As GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w\- ]/g, "")
    .replaceAll(" ", "-");

const linksIn = (file, { prose }) =>
  [...prose.join("\n").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    target: path ? posix.join(posix.dirname(file), path) : file,
    anchor,
  }));

function faultsIn(file, page) {
  const isBroken = ({ target, anchor }) =>
    !existsSync(repo(target)) || (anchor && !pageOf(target).headings.map(anchorOf).includes(anchor));
  return [
    ...(page.isClosed ? [] : ["it ends inside a code block"]),
    ...page.blocks.filter(({ code }) => /^ *```/m.test(code)).map(({ heading }) => `a fence is open under ${heading}`),
    ...linksIn(file, page)
      .filter(isBroken)
      .map(({ target, anchor = "" }) => `no ${target}#${anchor}`),
  ];
}

test.each(PAGES)("the fences and links of %s are sound", (file) => expect(faultsIn(file, pageOf(file))).toEqual([]));

test.each([
  "```sh\nls\n``` Then more.\n",
  "```sh\nls\n``` Then\n\n```\n",
  "[a](docs/nowhere.md)",
  "[a](docs/policy.md#nowhere)",
])("%j is found unsound", (text) =>
  expect(faultsIn("README.md", parsePage(text))).toHaveLength(text.endsWith("more.\n") ? 2 : 1),
);

test("the README links to every page", () => {
  const linked = linksIn("README.md", pageOf("README.md")).map(({ target }) => target);
  expect(PAGES.slice(1).filter((page) => !linked.includes(page))).toEqual([]);
});

test("the manual shows the library's example that is run, as a block of its own", () => {
  expect(pageOf("docs/ci.md").blocks).toContainEqual(
    expect.objectContaining({ language: "ts", code: read(repo("examples/policy.test.ts")) }),
  );
});

import { expect, test } from "vitest";
import { diffPolicies } from "../../src/proof/diff.ts";
import { cli, fileWith, policyOf, SHOP } from "../support/index.ts";

const diffOf = (before, after) => diffPolicies(policyOf(...[before].flat()), policyOf(...[after].flat()), SHOP);
const under = (key, rules) => ({ [key]: rules });
const inBlog = (permission) =>
  JSON.stringify({ permission: { edit: "allow" }, workspaces: { "~/blog": { permission } } });

test.for([
  ["a deny goes", under("read", { "*.env": "deny" }), under("read", { "*.env": "ask" }), "*.env", "yes"],
  [
    "an exception comes",
    under("edit", { "a/*": "deny" }),
    under("edit", { "a/*": "deny", "a/b": "ask" }),
    "a/*",
    "yes",
  ],
  ["a folder is opened", {}, under("edit", { "~/cache/**": "allow" }), "~/cache/**", "yes"],
  [
    "a folder is opened that calls could already edit",
    { edit: "allow" },
    under("edit", { "*": "allow", "~/cache/**": "allow" }),
    "~/cache/**",
    "no",
  ],
  ["that happens in one workspace", inBlog({}), inBlog(under("edit", { "/srv/**": "allow" })), "/srv/**", "no"],
  [
    "a system file is left to a blanket deny",
    under("read", { "/*": "deny", "/etc/app/token": "deny" }),
    under("read", { "/*": "deny" }),
    "/etc/app/token",
    "yes",
  ],
])("the sandbox gets wider when %s", ([, before, after, pattern, loosened]) => {
  const diff = diffOf(before, after);
  expect(diff.widenings.map(({ rule }) => rule.pattern)).toEqual([pattern]);
  expect(diff.loosened).toBe(loosened);
  expect(diffOf(after, before).widenings).toEqual([]);
});

test("and when a far folder is no longer searched, though a name still covers its files", () => {
  const [before, after] = [{ "*.pem": "deny", "/srv/certs/*.pem": "deny" }, { "*.pem": "deny" }];
  expect(diffOf({ read: before }, { read: after }).widenings).toMatchObject([
    { because: expect.stringContaining("no longer has /srv/certs searched") },
  ]);
});

test.for([
  ["a command is allowed", {}, under("bash", { "cat *": "allow" })],
  ["an ask in the workspace becomes an allow", under("edit", { "src/*": "ask" }), under("edit", { "src/*": "allow" })],
  ["the catch-all is lifted", { "*": "deny", read: { "*.env": "deny" } }, { "*": "ask", read: { "*.env": "deny" } }],
  [
    "a covered deny goes",
    under("read", { "~/.ssh/**": "deny", "~/.ssh/a": "deny" }),
    under("read", { "~/.ssh/**": "deny" }),
  ],
  [
    "a base denies the folder that is opened",
    [under("edit", { "/srv/**": "deny" }), {}],
    [under("edit", { "/srv/**": "deny" }), under("edit", { "/srv/a/**": "allow" })],
  ],
])("it does not when %s", ([, before, after]) => {
  expect(diffOf(before, after).widenings).toEqual([]);
});

test("`diff` shows it, and fails for it only with --sandbox", () => {
  const files = [{ "*": "allow" }, { "*": "allow", "~/cache/**": "allow" }].map((edit) =>
    fileWith({ permission: { edit } }),
  );
  const gate = (...flags) => cli(["diff", ...files, "--fail-on", "loosened", ...flags]);
  expect(gate()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/the sandbox gets wider:\n {2}edit "~\/cache\/\*\*" .* makes more writable/),
  });
  expect(gate("--sandbox", "--format", "markdown")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("makes more writable"),
    stderr: expect.stringContaining("failed: the sandbox gets wider"),
  });
});

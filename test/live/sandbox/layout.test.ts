import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { siteOf } from "../../../src/agents/planning.ts";
import { deniesOf } from "../../../src/live/sandbox/file-rules.ts";
import { excludeLists } from "../../../src/live/sandbox/git.ts";
import { accessAt, layOut } from "../../../src/live/sandbox/layout.ts";
import { makeEmptySettings } from "../../../src/live/sandbox/prepare.ts";
import { seatbelt } from "../../../src/live/sandbox/seatbelt.ts";
import { foldersUp } from "../../../src/plan/disk.ts";
import { folderWith, policyOf, read, runs, SHOP, STARTER, STRICT, verdictOf } from "../../support/index.ts";

const at = (name) => posix.resolve(SHOP.workspace, name);

function diskOf(names) {
  const files = new Set([...names, "/tmp/a", "README.md"].map(at));
  const all = new Set([...files].flatMap(foldersUp));
  const kindOf = (path) => (files.has(path) ? "file" : all.has(path) ? "folder" : undefined);
  const list = (folder) =>
    [...all]
      .filter((path) => path !== "/" && posix.dirname(path) === folder)
      .map((path) => ({
        name: posix.basename(path),
        isDirectory: () => !files.has(path),
        isSymbolicLink: () => false,
      }));
  return { kindOf, list, realPath: (path) => path, readLink: (path) => path };
}

function layoutOf(policy, names, more = {}) {
  const around = { site: siteOf(SHOP), folders: [SHOP.workspace], temporary: "/tmp", state: [], programs: [] };
  return layOut(policy, { ...around, guarded: [], twins: [], gitSettingsOf: () => [], ...more }, diskOf(names));
}

function expectAccess(policy, wanted, more?) {
  const { mounts } = layoutOf(policy, Object.keys(wanted), more);
  expect(Object.fromEntries(Object.keys(wanted).map((name) => [name, accessAt(mounts, at(name))]))).toEqual(wanted);
}

test("each file in the workspace fares as a call on it would", () => {
  const folder = fc.constantFrom("src", "keys", "Keys", "a.env", "é");
  const file = fc.constantFrom(".env", "A.ENV", "k.pem", "abc", "x.js", "keys.txt", "é.pem", "E\u0301.pem");
  const path = fc.tuple(fc.array(folder, { maxLength: 3 }), file).map((parts) => parts.flat().join("/"));
  const piece = fc.oneof(
    folder,
    file,
    fc.constantFrom("*", "**", "*.env", "*.pem", "k*", "???", "*e*", "*.?s", ".*", "a.*"),
  );
  const pattern = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("/"));
  const rules = fc.dictionary(pattern, fc.constantFrom("deny", "deny", "allow", "ask"), { maxKeys: 4 });
  const layers = fc.array(fc.record({ read: rules, edit: rules }), { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(layers, fc.array(path, { minLength: 6, maxLength: 12 }), (permissions, names) => {
      const policy = policyOf(...permissions);
      const isDenied = (name, category) => verdictOf(policy, name, category) === "deny";
      const wanted = (name) => (isDenied(name, "read") ? "hidden" : isDenied(name, "edit") ? "read-only" : "writable");
      expectAccess(policy, Object.fromEntries(names.map((name) => [name, wanted(name)])));
    }),
    runs(200),
  );
});

test("a name that no rule comes near is not looked up, which is what keeps the survey quick", () => {
  const { read, edit } = deniesOf(STARTER, siteOf(SHOP));
  const names = ["index.js", "light.ts", "hooks.md", "tsconfig.json", "keys.ts", "見本.md", "a.env", "A.PEM", "gh"];
  const suspects = names.filter((name) => read.mayDiffer(name, false) || edit.mayDiffer(name, false));
  expect(suspects).toEqual(["a.env", "A.PEM", "gh"]);
});

test("the strict starter hides secrets near the workspace, and leaves the system's certificates", () => {
  expectAccess(STRICT, {
    "node_modules/a/b/c/.env": "hidden",
    ".env.example": "writable",
    ".git/hooks/pre-commit": "read-only",
    "../.ssh/config": "hidden",
    "../.config/gh/hosts.yml": "hidden",
    "../.npmrc": "hidden",
    "../blog/.env": "hidden",
    "../blog/README.md": "read-only",
    "/etc/ssl/certs/root.pem": "read-only",
  });
});

test("a deny of all that is outside hides the home folder, but not what programs need", () => {
  const policy = policyOf({ read: { "/*": "deny", "/etc/app/token": "deny" } });
  const wanted = {
    "src/a.js": "writable",
    "../notes/a.md": "hidden",
    "../.nvm/bin/node": "read-only",
    "../.agent/history": "writable",
    "/usr/bin/git": "read-only",
    "/etc/app/token": "hidden",
  };
  expectAccess(policy, wanted, { programs: [at("../.nvm/bin")], state: [at("../.agent")] });
  expect(layoutOf(policy, []).caveats).toEqual([expect.stringContaining("the system's own folders stay readable")]);
});

test('a top-level "*": "deny" is about calls, and takes no file away', () => {
  expectAccess(policyOf({ "*": "deny", bash: { "npm test": "allow" } }), { "src/a.js": "writable" });
});

test.for([
  [["allow"], "read-only"],
  [[{ edit: "allow" }], "read-only"],
  [[{ edit: { "/*": "allow" } }], "read-only"],
  [[{ edit: { "/srv/site/**": "ask" } }], "read-only"],
  [[{ edit: { "/srv/site/**": "allow" } }], "writable"],
  [[{ edit: { "/srv/site/*.html": "allow" } }], "writable"],
  [[{ edit: { "/srv/site/*.css": "allow" } }], "read-only"],
  [[{ edit: { "/srv/**": "deny" } }, { edit: { "/srv/site/**": "allow" } }], "read-only"],
])("under %j, a file outside is %s", ([layers, access]) => {
  expectAccess(policyOf(...layers), { "/srv/site/index.html": access, "/srv/other.html": "read-only" });
});

test("no allow opens what governs the session", () => {
  const wanted = { "../rules.json": "read-only", "../.claude/hooks/a": "read-only", "../notes.md": "writable" };
  const policy = policyOf({ edit: { "~/**": "allow", "~/.claude/hooks/a": "allow" } });
  expectAccess(policy, wanted, { guarded: [at("../rules.json")] });
});

test("git's list of excluded files is copied, unless it is a link", () => {
  const workspace = folderWith({ ".git/info/exclude": "notes.txt", "a b/.env": "", "elsewhere.txt": "" });
  const exclude = join(workspace, ".git/info/exclude");
  const mounts = [
    { path: workspace, access: "writable" },
    { path: join(workspace, "a b/.env"), access: "hidden" },
  ];
  expect([...excludeLists(mounts)]).toEqual([[exclude, "notes.txt\n/a\\ b/.env\n"]]);
  rmSync(exclude);
  symlinkSync("../../elsewhere.txt", exclude);
  expect([...excludeLists(mounts)]).toEqual([]);
});

test("a missing `.env` among an agent's settings is made as a file, unless it would hide the one above it", () => {
  const [bare, withOwn] = [folderWith(), folderWith({ ".env": "KEY=1" })].map((home) => join(home, ".gemini/.env"));
  for (const path of [bare, withOwn]) makeEmptySettings(path);
  expect([read(bare), existsSync(withOwn)]).toEqual(["", false]);
});

test("Seatbelt's profile opens a folder before it closes what is inside, and keeps names as text", () => {
  const [, , profile] = seatbelt.commandFor(["sandbox-exec"], layoutOf(STARTER, ['a "b"\\/.env']));
  const lines = profile.split("\n");
  const wanted = [
    "(deny default)",
    '(allow file-write* (subpath "/home/dev/shop"))',
    '(deny file-read-data file-write* (subpath "/home/dev/shop/a \\"b\\"\\\\/.env"))',
    '(deny file-write* (subpath "/home/dev/shop/.claude/settings.json"))',
    '(deny file-write-unlink (literal "/home/dev/shop/a \\"b\\"\\\\"))',
  ];
  expect(lines.filter((line) => wanted.includes(line))).toEqual(wanted);
});

test("Seatbelt's profile names each service and socket that it opens, and none starts a program", () => {
  const layout = { ...layoutOf(STARTER, []), openSockets: ["/tmp/own"], links: [at(".claude")] };
  const [, , profile] = seatbelt.commandFor(["sandbox-exec"], layout);
  expect(profile).not.toMatch(
    /allow default|appleevent|lsopen|job-creation|launchd|launchservices|network\*|name-(prefix|regex)/i,
  );
  expect(profile.match(/.*unix-socket.*/g)).toEqual([
    '(allow network-outbound (remote unix-socket (subpath "/tmp/own")))',
  ]);
  expect(profile).toContain('(deny file-write* (subpath "/home/dev/shop/.claude"))');
});

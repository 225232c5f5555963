import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gate } from "../../../src/agents/fx/gate.ts";
import { installer } from "../../../src/agents/fx/install.ts";
import { rulesIn } from "../../../src/agents/fx/own-rules.ts";
import { folderWith, policyOf, read, runs } from "../../support/index.ts";

const WORKSPACE = "/home/dev/shop";

function fxWith(settings) {
  const home = folderWith(settings === undefined ? {} : { ".fx/settings.json": settings });
  const machine = { home, environment: {} };
  const file = join(home, ".fx/settings.json");
  const apply = (changes) => {
    mkdirSync(dirname(file), { recursive: true });
    for (const change of changes) writeFileSync(change.file, change.text ?? "{}");
  };
  const permission = () => JSON.parse(read(file)).permission;
  return {
    machine,
    permission,
    edit: (change) => writeFileSync(file, JSON.stringify({ permission: change(permission()) })),
    install: (rules) => apply(installer.install(machine, [], policyOf(rules)).changes),
    uninstall: () => apply(installer.uninstall(machine)),
    whyNot: (rules, isCovered = () => false) =>
      gate.check(machine, WORKSPACE, policyOf(rules))({ workspace: WORKSPACE, home }, isCovered),
  };
}

describe("install", () => {
  test("writes patterns and keys as fx matches them", () => {
    const fx = fxWith();
    fx.install({
      "*": "allow",
      read: { "~/.ssh/**": "deny", "**/id_rsa": "deny" },
      terminal: { "sudo *": "deny" },
      web_fetch: { "domain:A.example": "deny", "domain:b.example": "ask", "domain:*.c.example": "deny" },
    });
    expect(fx.permission()).toEqual({
      "*": "ask",
      subagent: "deny",
      web_search: "allow",
      read: { [`${fx.machine.home}/.ssh/**`]: "deny", id_rsa: "deny", "**/id_rsa": "deny" },
      bash: { sudo: "deny", "sudo *": "deny" },
      web_fetch: { "domain:a.example": "deny", "domain:b.example": "ask" },
    });
  });

  test.each([
    [{ "*": "ask" }, undefined],
    [{ "*": "ask", web_search: "allow" }, "allow"],
    [{ "*": "allow", kind: { search: "deny" } }, undefined],
    [{ "*": "allow", web_search: { "*secret*": "ask" } }, undefined],
  ])("under %j, web search gets %s", (rules, verdict) => {
    const fx = fxWith();
    fx.install(rules);
    expect(fx.permission().web_search).toBe(verdict);
  });

  test("keeps the user's rules in their order, and their choice about subagents", () => {
    const own = { subagent: "ask", bash: { "rm *": "allow" }, "*": { "rm -rf *": "deny" } };
    const fx = fxWith({ permission: own });
    fx.install({ "*": "ask" });
    expect(JSON.stringify(fx.permission())).toBe(JSON.stringify({ "**": "ask", ...own }));
  });

  test("doctor knows that an allow under shell lets commands by", () => {
    const { machine } = fxWith({ permission: { "*": "ask", shell: "allow" } });
    const { gaps } = installer.inspect(machine, { workspace: WORKSPACE, home: machine.home }, policyOf({ "*": "ask" }));
    expect(gaps).toContainEqual(expect.objectContaining({ where: "both", categories: ["bash"] }));
  });
});

describe("uninstall, after the user has added a rule", () => {
  const patterns = fc.dictionary(fc.constantFrom("*", "a *", "a b*", "c"), fc.constantFrom("allow", "ask", "deny"), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const rules = fc.dictionary(fc.constantFrom("*", "bash", "read", "b*"), patterns, { minKeys: 1 });

  test("gives back any rules in their order", () => {
    const property = fc.property(rules, rules, (own, policy) => {
      const fx = fxWith({ permission: own });
      fx.install(policy);
      fx.edit((permission) => ({ ...permission, skill: "deny" }));
      fx.uninstall();
      expect(rulesIn(fx.permission())).toEqual(rulesIn({ ...own, skill: "deny" }));
    });
    fc.assert(property, runs(300));
  });

  test("also from the receipt of an earlier release", () => {
    const before = { bash: { "git push *": "allow", "git push -f*": "deny" }, "*": { "sudo *": "deny" } };
    const bash = { "git push -f*": "deny", "git push": "deny", "git push *": "deny" };
    const after = { "*": { "*": "ask", "sudo *": "deny" }, bash };
    const fx = fxWith({ permission: { ...after, bash: { ...bash, "npm test": "allow" } } });
    writeFileSync(join(fx.machine.home, ".fx/acp-fx-installed.json"), JSON.stringify({ before, after }));
    fx.uninstall();
    expect(rulesIn(fx.permission())).toEqual(rulesIn({ ...before, bash: { ...before.bash, "npm test": "allow" } }));
  });
});

describe("whether a session may start", () => {
  const NO_ENV = { "*": "ask", read: { "*": "allow", "**/.env": "deny" } };
  const NO_HOST = { web_fetch: { "domain:A.example": "deny" } };
  const ASKS = { permission: { "*": "ask" } };

  test.each([
    [{ "*": "ask", bash: "deny", edit: { "*.env": "deny" } }, undefined],
    [{ "*": "deny", "*_*": "ask", read: "allow", list: "ask", glob: "ask", grep: "ask" }, undefined],
    [JSON.stringify({ workspaces: { "/elsewhere": { permission: NO_ENV } } }), undefined],
    [NO_ENV, ASKS],
    [{ "*": { "*.env": "deny" } }, ASKS],
    [{ read: { "secret/*": "deny" } }, { permission: { "*": "ask", read: { "docs/*": "allow" } } }],
    [NO_ENV, { workspaces: { [WORKSPACE]: ASKS } }],
    [NO_ENV, { ...ASKS, workspaces: { "/elsewhere": { permission: "allow" }, [WORKSPACE]: { model: "m" } } }],
  ])("%j may, with the settings %j", (rules, settings) => {
    expect(fxWith(settings).whyNot(rules)).toBeUndefined();
  });

  test.each([
    [NO_ENV, undefined],
    [{ read: { "~/.ssh/**": "deny", "*.env": "deny", "*.env.example": "allow" } }, undefined],
    [NO_ENV, { permission: "allow" }],
    [NO_ENV, { permission: { read: "ask" } }],
    [NO_ENV, { permission: { "*": "ask", read: { "docs/*": "allow" } } }],
    [{ glob: { "secret/*": "deny" } }, undefined],
    [{ kind: { read: "deny" } }, undefined],
    [{ web_search: "deny" }, undefined],
    [NO_HOST, ASKS],
    [JSON.stringify({ workspaces: { [WORKSPACE]: { permission: { ...NO_ENV, ...NO_HOST } } } }), undefined],
  ])("%j may not with the settings %j, until it is installed", (rules, settings) => {
    const fx = fxWith(settings);
    expect(fx.whyNot(rules)).toMatch(/To mend that, run `acp-fx install fx --policy [^`]+`\. Then/);
    fx.install(rules);
    expect(fx.whyNot(rules)).toBeUndefined();
  });

  test.each([
    [NO_ENV, { permission: { "*": "ask", grep: "allow" } }, 'remove grep "*" from'],
    [NO_ENV, { permission: { "*": "ask", edit: "never" } }, 'remove edit "*" from'],
    [NO_ENV, '{"permission": {"*": "ask"},}', "strict JSON"],
    [NO_ENV, { ...ASKS, workspaces: { [WORKSPACE]: { permission: {} } } }, `move the "permission" of ${WORKSPACE}`],
    [{ web_fetch: { "domain:*.example": "deny" } }, ASKS, "exact host"],
    [{ "*": "deny" }, ASKS, "exact host"],
  ])("%j with the settings %j needs more than that", (rules, settings, step) => {
    expect(fxWith(settings).whyNot(rules)).toContain(step);
  });

  test("the mend for a deny of every fetch works", () => {
    const fx = fxWith();
    const mended = { "*": "deny", web_fetch: { "*": "ask", "domain:a.example": "deny" } };
    fx.install(mended);
    expect(fx.whyNot(mended)).toBeUndefined();
  });

  test("what covers files does not cover fetches", () => {
    expect(fxWith().whyNot(NO_ENV, () => true)).toBeUndefined();
    expect(fxWith().whyNot(NO_HOST, () => true)).toContain("A.example");
  });
});

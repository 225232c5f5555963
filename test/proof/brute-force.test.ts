// The proof against deciding many calls under both policies, in every way in which they can arrive.
import fc from "fast-check";
import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { decide } from "../../src/decision/decide.ts";
import { flavourOf, normalisePlace } from "../../src/model/place.ts";
import { isStricter } from "../../src/model/verdict.ts";
import { matches } from "../../src/pattern/pattern.ts";
import { leavesOf } from "../../src/plan/check.ts";
import { evaluate } from "../../src/policy/evaluate.ts";
import { judge } from "../../src/policy/judge.ts";
import { rulesOf } from "../../src/policy/rules.ts";
import { compileTables, TABLES } from "../../src/policy/tables.ts";
import { looserRegions } from "../../src/proof/compare.ts";
import { diffPolicies } from "../../src/proof/diff.ts";
import { callOf, changedTables } from "../../src/proof/prove.ts";
import { plansFrom } from "../support/calls.ts";
import { policyOf, runs, SHOP } from "../support/index.ts";
import { policyText } from "../support/large-policy.js";

const COMMAND_PATTERNS =
  `*,git *,git push *,git push,git log *,git push -f *,git * --force,git -c *,git -C * push,npm i *,a *,a ?,
a b *,a -f *,* b,*a*,true,cd *,sudo *,sudo a *,X=* a *,/bin/a *,nice *,a * | b,find * -delete,find *,rm -rf *,
@readonly,cat *,@destructive,@publishes,@queries`.split(/,\n?/);
const PATH_PATTERNS = "* a a/* a/** a/b/** A/* *b **/b ? /* /t/* ~/* ~/b/* @secrets /home/dev/shop/a/* ../t/*".split(
  " ",
);

const action = fc.constantFrom("allow", "allow", "pass", "ask", "ask", "deny", "deny");
const rulesOn = (keys, patterns) => fc.tuple(fc.constantFrom(...keys), fc.constantFrom(...patterns), action);
const commandRule = rulesOn(["bash", "bash", "bash", "*"], COMMAND_PATTERNS);
const pathRule = rulesOn(["edit", "edit", "read", "read", "list", "delete_file", "*_file", "grep", "*"], PATH_PATTERNS);
const otherRule = fc.oneof(
  rulesOn(["kind"], ["execute", "edit", "delete", "*e*"]),
  rulesOn(
    ["mcp_*", "mcp_a", "mcp_a-b_c", "mcp_a_b_*", "TodoWrite", "sandbox", "s*", "write_file", "bash", "deploy", "*"],
    ["*"],
  ),
  rulesOn(["web_fetch"], ["domain:a", "domain:*a", "*"]),
  fc.tuple(fc.constant("title"), fc.constantFrom("*", "t*"), fc.constantFrom("ask", "deny")),
);

const textOf = (rules, isLocked) => policyText(rules).replace("{", isLocked ? '{"locked": true,' : "{");

/** A policy, and the same with a rule or two added, removed, changed or moved. Sometimes both lie over a base, or are locked. */
function pairsOf(rule) {
  const edit = fc.tuple(fc.constantFrom("add", "remove", "flip", "move"), fc.nat(), fc.nat(), rule);
  const base = fc.oneof({ weight: 3, arbitrary: fc.constant([]) }, fc.array(rule, { maxLength: 3 }));
  const lock = fc.constantFrom(false, false, false, true);
  const locks = fc.oneof({ weight: 4, arbitrary: lock.map((one) => [one, one]) }, fc.tuple(lock, lock));
  return fc
    .tuple(lock, locks, base, fc.array(rule, { maxLength: 5 }), fc.array(edit, { minLength: 1, maxLength: 2 }))
    .map(([isBaseLocked, areLocked, under, before, edits]) => {
      const after = [...before];
      for (const [how, from, to, other] of edits) {
        const [taken = other] = how === "add" ? [] : after.splice(from % (after.length || 1), 1);
        const changed = how === "flip" && taken[0] !== "title" ? [taken[0], taken[1], other[2]] : taken;
        if (how !== "remove") after.splice((how === "flip" ? from : to) % (after.length + 1), 0, changed);
      }
      const bases = under.length > 0 ? [textOf(under, isBaseLocked)] : [];
      return [before, after].map((rules, index) => [...bases, textOf(rules, areLocked[index])]);
    });
}

function expectTrueWitnesses(before, after, { witnesses, tightenings }) {
  for (const { workspace = SHOP.workspace, home = SHOP.home, ...witness } of [...witnesses, ...tightenings]) {
    if (witness.arguments || witness.isBookkeeping) continue;
    const plan = planCall(callOf(witness), { workspace, home, flavour: flavourOf(workspace), roots: witness.roots });
    const later = witness.needsLaterFile ? LATER_FILE : [];
    const verdicts = [before, after].map(({ layers }) => judge({ layers: [...layers, ...later] }, plan).verdict);
    expect(verdicts).toEqual([witness.old, witness.new]);
  }
  expect(witnesses.filter(({ old, new: now }) => isStricter(now, old))).toEqual([]);
  expect(tightenings.filter(({ old, new: now }) => isStricter(old, now))).toEqual([]);
}

const review = { model: "", shown: "", decision: "allow", reason: "", ms: 0 };
const reviewer = { review: () => ({ begun: review, ended: Promise.resolve(review) }) };
const ARRIVALS = new Set([
  "request",
  "forced request",
  ...AGENTS.flatMap(({ hook }) => (hook ? [hook.canAsk({}, {}) ? "hook" : "hook that cannot ask"] : [])),
]);
const WAYS = [...ARRIVALS].flatMap((arrival) => [{ arrival }, { arrival, reviewer }, { arrival, unattended: true }]);
const LOOSEST_FIRST = ["allow", "pass", "wait", "ask", "reject"];
const LATER_FILE = policyOf({ "*": "allow" }).layers;

const heard = (policy, plan, { arrival, ...authority }) =>
  decide({ policy, ...authority }, { identity: {}, plan, arrival, grants: new Set(), startedAt: 0 }).type;

function expectTrueProofs(before, after, diff, plans) {
  const beneathLater = [before, after].map(({ layers }) => ({ layers: [...layers, ...LATER_FILE] }));
  const hasLock = [before, after].flatMap(rulesOf).some(({ isLocked }) => isLocked);
  const refute = (plan, ...what) => expect.fail(JSON.stringify([plan.call, plan.context, ...what]));
  for (const [index, plan] of ([diff.loosened, diff.undenied, diff.tightened].includes("no") ? plans : []).entries()) {
    for (const pair of hasLock ? [[before, after], beneathLater] : [[before, after]]) {
      const [old, now] = pair.map((policy) => judge(policy, plan));
      if (diff.undenied === "no" && old.verdict === "deny" && now.verdict !== "deny") refute(plan, "undenied");
      // Under the same rules, the agent hears the same. Of the rest, each call is tried in a few of the ways.
      const isSame = old.rank === now.rank && old.rule?.pattern === now.rule?.pattern && !plan.call.isBookkeeping;
      for (const way of isSame ? [] : WAYS.filter((_, at) => plan.call.isBookkeeping || (at + index) % 4 === 0)) {
        const step = pair.map((policy) => heard(policy, plan, way));
        const rise = LOOSEST_FIRST.indexOf(step[1]) - LOOSEST_FIRST.indexOf(step[0]);
        if ((diff.loosened === "no" && rise < 0) || (diff.tightened === "no" && rise > 0)) refute(plan, way, step);
      }
    }
  }
}

/** Another table often shows the same change, so each is checked alone too. Gives the tables that got looser. */
function expectEveryLooserLookupFound(before, after, plans) {
  const budget = { steps: Number.POSITIVE_INFINITY };
  const changed = changedTables(before, after, normalisePlace(SHOP), budget);
  const regions = changed.flatMap(({ table, old, now }) =>
    [...looserRegions(old, now, () => true, budget)].map((region) => ({ ...region, name: table.name })),
  );
  // What a pattern that climbs means depends on the place, and the proof says so instead.
  const climbs = [before, after].flatMap(rulesOf).some(({ pattern }) => pattern.startsWith(".."));
  const looser = new Set();
  for (const { context, parts } of climbs ? [] : plans) {
    const [old, now] = [compileTables(before, context), compileTables(after, context)];
    for (const leaf of new Set(parts.flatMap(({ check }) => leavesOf(check)))) {
      if (evaluate(leaf, old).rank <= evaluate(leaf, now).rank) continue;
      const isExact = leaf.type === "lookup" && now(leaf.table).lists.length === 1;
      const holds = ({ name, must, mustNot }) =>
        name === leaf.table.name &&
        (!isExact || (must.every((one) => matches(one, leaf.text)) && !mustNot.some((one) => matches(one, leaf.text))));
      if (!regions.some(holds)) expect.fail(`no region holds ${JSON.stringify(leaf)}`);
      looser.add(leaf.table.name);
    }
  }
  return looser;
}

function checkPair(texts, seed) {
  const base = policyOf(...texts[0].slice(0, -1)).layers;
  const [before, after] = texts.map((layers) => ({ layers: [...base, ...policyOf(layers.at(-1)).layers] }));
  const plans = plansFrom([before, after].flatMap(rulesOf), seed);
  const diff = diffPolicies(before, after, SHOP);
  expectTrueWitnesses(before, after, diff);
  expectTrueProofs(before, after, diff, plans);
  return { diff, looser: expectEveryLooserLookupFound(before, after, plans) };
}

test.each([
  ["commands", commandRule],
  ["paths", fc.oneof(pathRule, pathRule, pathRule, fc.constant(["bash", "a *", "allow"]))],
  ["everything", fc.oneof(commandRule, pathRule, otherRule)],
])("on %s, no proof and no witness is false", { timeout: 3_600_000 }, (_, rule) => {
  const seen = { yes: 0, no: 0, unknown: 0 };
  fc.assert(
    fc.property(pairsOf(rule), fc.nat(1000), (texts, seed) => void seen[checkPair(texts, seed).diff.loosened]++),
    { ...runs(30), endOnFailure: true },
  );
  // A proof that always said "unknown" would pass all of the above.
  expect(Math.min(seen.yes, seen.no)).toBeGreaterThan(seen.unknown);
});

test("the calls reach every table, so that a fault in comparing any one is caught", () => {
  const exact = (action) => [{ id: "x", action, tool: "bash", arguments: { command: "a" } }];
  const paths = { "a/b/**": "deny", "*b": "deny" };
  const bash = { "git push -f *": "deny", "a * | b": "deny", "a b *": "deny", "cat *": "deny" };
  const strict = {
    "*": "deny",
    bash,
    read: paths,
    list: paths,
    edit: paths,
    "*_file": paths,
    sandbox: "deny",
    deploy: "deny",
    "*_folder": { "~/.claude/plans/*": "deny" },
    web_fetch: { "domain:a": "deny" },
    mcp_a: { "*a*": "deny" },
  };
  const loose = { "*": "allow", sandbox: "allow", bash: { "sudo a *": "allow", "find * -delete": "allow" } };
  const pair = [
    { permission: { ...strict, title: { t: "ask" } }, exact: exact("deny") },
    { permission: loose, exact: exact("allow") },
  ];
  const { looser } = checkPair(
    pair.map((policy) => [JSON.stringify(policy)]),
    0,
  );
  expect(Object.keys(TABLES).filter((name) => !looser.has(name))).toEqual([]);
});

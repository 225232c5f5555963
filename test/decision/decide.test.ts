import { describe, expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromArguments, callFromSubject } from "../../src/calls/written.ts";
import { decide, overrule } from "../../src/decision/decide.ts";
import { noteAlways, noteAnswer } from "../../src/decision/inquiry.ts";
import { policyOf, SHOP } from "../support/index.ts";

const gatewaySaying = (decision, rest = {}) => ({
  checkTool: async () => ({ decision, reason: `it says ${decision}`, messages: [], ...rest }),
});

function question(call = "make", rest = {}) {
  const logged = [];
  return {
    identity: { sessionId: "s", toolCallId: "c" },
    plan: planCall(typeof call === "string" ? callFromSubject("bash", call) : call, SHOP),
    grants: new Set(),
    startedAt: performance.now(),
    audit: (record) => logged.push(record) > 0,
    logged,
    ...rest,
  };
}

async function concluded(authority, asked = question()) {
  const decided = decide(authority, asked);
  return decided.type === "wait" ? decided.conclusion : decided;
}

const brief = ({ type, by }) => `${type} ${by}`;
const told = ({ notices, message = [] }) => [...notices.map(({ text }) => text), message].flat().join("\n");

function grantsFor(call) {
  const asked = question(call);
  noteAlways(decide({ policy: policyOf("ask") }, asked).inquiry);
  return asked.grants;
}

describe.each([
  // policy, gateway, attended, unattended, attended with a grant
  ["allow", undefined, "allow policy", "allow policy", "allow policy"],
  ["ask", undefined, "ask policy", "reject policy", "allow grant"],
  ["deny", undefined, "reject policy", "reject policy", "reject policy"],
  [undefined, "allow", "allow gateway", "allow gateway", "allow gateway"],
  [undefined, "ask", "ask gateway", "reject gateway", "allow grant"],
  [undefined, "deny", "reject gateway", "reject gateway", "reject gateway"],
  [undefined, "outage", "ask outage", "reject outage", "ask outage"],
  ["allow", "allow", "allow policy", "allow policy", "allow policy"],
  ["allow", "ask", "ask gateway", "reject gateway", "allow grant"],
  ["allow", "deny", "reject gateway", "reject gateway", "reject gateway"],
  ["allow", "outage", "ask outage", "reject outage", "ask outage"],
  ["ask", "allow", "ask policy", "reject policy", "allow grant"],
  ["ask", "ask", "ask policy", "reject policy", "allow grant"],
  ["ask", "deny", "reject gateway", "reject gateway", "reject gateway"],
  ["ask", "outage", "ask outage", "reject outage", "ask outage"],
  ["deny", "allow", "reject policy", "reject policy", "reject policy"],
  ["deny", "ask", "reject policy", "reject policy", "reject policy"],
  ["deny", "deny", "reject policy", "reject policy", "reject policy"],
  ["deny", "outage", "reject policy", "reject policy", "reject policy"],
  [undefined, undefined, "ask person", "ask person", "ask person"],
])("policy %s, gateway %s", (verdict, remote, attended, unattended, granted) => {
  const authority = { policy: verdict && policyOf(verdict), gateway: remote && gatewaySaying(remote) };

  test("gives its row of the table", async () => {
    const conclusions = await Promise.all([
      concluded(authority),
      concluded({ ...authority, unattended: true }),
      concluded(authority, question("make", { grants: grantsFor("make") })),
    ]);
    expect(conclusions.map(brief)).toEqual([attended, unattended, granted]);
  });

  test("waits only for a gateway that could matter", () => {
    expect(decide(authority, question()).type === "wait").toBe(Boolean(remote) && verdict !== "deny");
  });

  test("has logged what it answers, and nothing that it leaves to the person", async () => {
    const asked = question();
    const { type, record } = await concluded(authority, asked);
    expect(asked.logged).toEqual(type === "ask" ? [] : [record]);
    expect(record?.answer).toBe({ allow: "allow_once", reject: "reject_once" }[type]);
  });

  test("in shadow, asks and tells the person nothing", async () => {
    const { type, notices } = await concluded({ ...authority, shadow: true });
    expect([type, notices]).toEqual(["ask", [{ to: "log", text: expect.stringContaining("shadow: ") }]]);
  });
});

test.each([
  [{ cannotAllow: "there is no way" }, "there is no way"],
  [{ audit: () => false }, "the audit log cannot be written"],
])("with %o, an allow becomes an ask, or a reject if nobody is there", async (limits, why) => {
  const policy = policyOf("allow");
  const attended = await concluded({ policy }, question("make", limits));
  const unattended = await concluded({ policy, unattended: true }, question("make", limits));
  expect([attended.type, unattended.type]).toEqual(["ask", "reject"]);
  for (const conclusion of [attended, unattended]) expect(told(conclusion)).toContain(why);
  expect(noteAnswer(attended.inquiry, "reject_once")).toMatchObject({
    verdict: "allow",
    answer: "reject_once",
    by: "person",
    reason: expect.stringContaining(why),
  });
});

test("a caller that cannot reject cancels", () => {
  expect(decide({ policy: policyOf("deny") }, question("make", { cannotReject: true })).record.answer).toBe(
    "cancelled",
  );
});

test("an outage is announced, and rejects if the gateway fails closed", async () => {
  const gateway = gatewaySaying("outage", { keyRejected: true, messages: ["[ACP] Pay up"] });
  expect(told(await concluded({ gateway }))).toBe(
    "[ACP] Pay up\n[ACP] ⚠ KEY REJECTED [ACP] ⚠ UNGOVERNED: it says outage. You decide about make",
  );
  expect(brief(await concluded({ gateway: { ...gateway, failsClosed: true } }))).toBe("reject outage");
});

test("a grant covers that call alone, and neither it nor the gateway vouches for one that is not seen in full", async () => {
  const policy = policyOf("ask");
  expect(decide({ policy }, question("make all", { grants: grantsFor("make") })).type).toBe("ask");
  const typed = callFromArguments("bash", { action: "write", write: { text: "make" } });
  expect(decide({ policy }, question(typed, { grants: grantsFor(typed) })).type).toBe("ask");
  expect(brief(await concluded({ gateway: gatewaySaying("allow") }, question(typed)))).toBe("ask gateway");
});

test("a withdrawn call comes to nothing", async () => {
  const asked = question();
  const wait = decide({ gateway: gatewaySaying("allow") }, asked);
  wait.withdraw();
  expect([await wait.conclusion, asked.logged]).toEqual([undefined, []]);
});

test("the person can be overruled", () => {
  expect(overrule(decide({ policy: policyOf("ask") }, question()).inquiry, "no")).toMatchObject({
    record: { answer: "reject_once", by: "policy", reason: "no" },
    message: "[ACP] Denied by policy: make was rejected: no",
  });
});

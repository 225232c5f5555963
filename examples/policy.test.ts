import { decide, loadPolicy, replay } from "acp-fx";
import { expect, test } from "vitest";

const policy = loadPolicy("scenarios/policies/team.json");

test.each(["git push", "npm test && git -C api push --force"])("%s is denied", (bash) => {
  expect(decide(policy, { bash }).verdict).toBe("deny");
});

test("nothing that a person rejected is allowed", async () => {
  const { decisions } = await replay("recordings/fix-cart.msgpack", policy);
  expect(decisions.filter(({ change }) => change === "loosened")).toEqual([]);
});

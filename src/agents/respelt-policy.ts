import type { Policy } from "../policy/rules.ts";
import type { Hook } from "./integration.ts";

/** The policy with its MCP keys as this hook spells such names. Otherwise a rule for `my-server` would never match. */
export function policyFor<T extends Policy>({ spellMcpName }: Hook, policy: T): T {
  if (!spellMcpName) return policy;
  const layers = policy.layers.map((layer) => ({
    ...layer,
    rules: layer.rules.map((rule) => {
      const key = rule.key.startsWith("mcp_") ? spellMcpName(rule.key) : rule.key;
      return key === rule.key ? rule : { ...rule, key };
    }),
  }));
  return { ...policy, layers };
}

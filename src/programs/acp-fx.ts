// acp-fx itself. An agent could otherwise use it to take its own hook out, or to add itself an allow.

import { has, outlined } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";

function inspect(invocation: Invocation): Inspection {
  const [first, second] = invocation.operands;
  const command = first?.text === "policy" ? second : first;
  const mayChange = command?.computed || /^(install|uninstall|remember|revoke)$/.test(command?.text ?? "");
  return mayChange && !has(invocation, "--dry-run --help")
    ? { doubt: "it changes the rules, or the hook that enforces them" }
    : {};
}

export const ACP_FX: Records = outlined("acp-fx", {
  options: "--policy= --audit= --cwd= --dry-run -h|--help",
  inspect,
});

// Some programs run hooks that were installed for another agent, and give them payloads of their own.
import { asObject, tryParseJson } from "../base/json.ts";
import type { Hook } from "./agent.ts";
import { cursorHook } from "./cursor-hook.ts";
import { AGENTS } from "./registry.ts";
import { vscodeHook } from "./vscode-hook.ts";

export interface Host {
  id: string;
  hook: Hook;
}

const HOSTS: Host[] = [
  { id: "cursor", hook: cursorHook },
  { id: "vscode", hook: vscodeHook },
  ...AGENTS.flatMap(({ id, hook }) => (hook ? { id, hook } : [])),
];

/** Who has sent this input to the hook that was installed for `named`. */
export function hostOf(named: Host, input: string): Host {
  const payload = asObject(tryParseJson(input));
  return HOSTS.find(({ hook }) => hook.claims?.(payload)) ?? named;
}

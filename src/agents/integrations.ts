import { InputError } from "../base/errors.ts";
import { hook as claudeHook } from "./claude/hook.ts";
import { claude } from "./claude/index.ts";
import { installer as claudeInstaller } from "./claude/install.ts";
import { launcher as claudeLauncher, state as claudeState } from "./claude/launch.ts";
import { hook as codexHook } from "./codex/hook.ts";
import { codex } from "./codex/index.ts";
import { installer as codexInstaller } from "./codex/install.ts";
import { launcher as codexLauncher, state as codexState } from "./codex/launch.ts";
import { gate as fxGate } from "./fx/gate.ts";
import { fx } from "./fx/index.ts";
import { installer as fxInstaller, state as fxState } from "./fx/install.ts";
import { hook as geminiHook } from "./gemini/hook.ts";
import { gemini } from "./gemini/index.ts";
import { installer as geminiInstaller } from "./gemini/install.ts";
import { launcher as geminiLauncher, state as geminiState } from "./gemini/launch.ts";
import type { Integration } from "./integration.ts";
import { hook as opencodeHook } from "./opencode/hook.ts";
import { opencode } from "./opencode/index.ts";
import { installer as opencodeInstaller } from "./opencode/install.ts";
import { launcher as opencodeLauncher, state as opencodeState } from "./opencode/launch.ts";
import { qwen } from "./qwen/index.ts";
import { state as qwenState } from "./qwen/launch.ts";

export const INTEGRATIONS: readonly Integration[] = [
  { dialect: fx, installer: fxInstaller, gate: fxGate, state: fxState },
  { dialect: claude, hook: claudeHook, launcher: claudeLauncher, installer: claudeInstaller, state: claudeState },
  { dialect: codex, hook: codexHook, launcher: codexLauncher, installer: codexInstaller, state: codexState },
  { dialect: gemini, hook: geminiHook, launcher: geminiLauncher, installer: geminiInstaller, state: geminiState },
  {
    dialect: opencode,
    hook: opencodeHook,
    launcher: opencodeLauncher,
    installer: opencodeInstaller,
    state: opencodeState,
  },
  { dialect: qwen, state: qwenState },
];

export const integrationOf = (id: string): Integration | undefined =>
  INTEGRATIONS.find(({ dialect }) => dialect.id === id);

/** For a name that a person typed. */
export function integrationNamed(name: string): Integration {
  const integration = integrationOf(name.toLowerCase());
  if (integration) return integration;
  throw new InputError(
    `"${name}" is not a known agent. Give one of ${INTEGRATIONS.map(({ dialect }) => dialect.id).join(", ")}.`,
  );
}

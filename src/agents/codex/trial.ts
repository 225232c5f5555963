import { join } from "node:path";
import { asObject } from "../../base/json.ts";
import { inlineToml, readToml, toml } from "../../base/toml.ts";
import { quoteWord } from "../../calls/commands.ts";
import { settingsIn } from "../launch-settings.ts";
import type { Trial } from "../trial.ts";
import { settingsFolder } from "./launch.ts";

/** Its other models call tools only from scripts. */
const CHOICE = { model: "gpt-5.5", model_provider: "scripted" };

const shell: Trial["calls"]["shell"] = (cmd, writes) => ({
  tool: "exec_command",
  input: { cmd, ...(writes && { sandbox_permissions: "require_escalated", justification: "It writes." }) },
});

export const trial: Trial = {
  terminal: (prompt) => ["codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", prompt],
  editor: [["codex-acp"]],
  redirect(stage) {
    const file = join(settingsFolder(stage), "config.toml");
    const own = readToml(file);
    const scripted = {
      name: "scripted",
      base_url: `${stage.url}/v1`,
      env_key: "OPENAI_API_KEY",
      wire_api: "responses",
    };
    const model_providers = { ...asObject(own.model_providers), scripted };
    return {
      files: { [file]: toml().stringify({ ...own, ...CHOICE, model_providers }) },
      // These outrank a project's choice.
      environment: {
        OPENAI_API_KEY: "made-up",
        CODEX_CONFIG: JSON.stringify({ ...settingsIn(stage.environment, "CODEX_CONFIG"), ...CHOICE }),
      },
      terminalFlags: Object.entries(CHOICE).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
    };
  },
  written: /^(sessions|shell_snapshots|log|\.?tmp|history\.jsonl|auth\.json|app-server.*|.*-locks)$|\.sqlite/,
  calls: {
    shell,
    read: (path) => shell(`sed -n 1,20p ${quoteWord(path)}`),
    write: (path) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+written\n*** End Patch\n`,
    }),
  },
};

import { inlineToml } from "../../base/toml.ts";
import { quoteWord } from "../../calls/commands.ts";
import { settingsIn } from "../launch-settings.ts";
import type { Trial } from "../trial.ts";

const shell: Trial["calls"]["shell"] = (cmd, writes) => ({
  tool: "exec_command",
  input: { cmd, ...(writes && { sandbox_permissions: "require_escalated", justification: "It writes." }) },
});

export const trial: Trial = {
  terminal: (prompt) => ["codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", prompt],
  editor: [["codex-acp"]],
  redirect({ url, environment }) {
    const config = {
      // Its other models call tools only from scripts.
      model: "gpt-5.5",
      model_provider: "scripted",
      "model_providers.scripted": {
        name: "scripted",
        base_url: `${url}/v1`,
        env_key: "OPENAI_API_KEY",
        wire_api: "responses",
      },
    };
    return {
      environment: {
        OPENAI_API_KEY: "made-up",
        CODEX_CONFIG: JSON.stringify({ ...settingsIn(environment, "CODEX_CONFIG"), ...config }),
      },
      terminalFlags: Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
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

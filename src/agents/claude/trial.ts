import type { Trial } from "../trial.ts";
import { unset } from "../trial.ts";

export const trial: Trial = {
  terminal: (prompt) => ["claude", "-p", prompt, "--allowedTools", "Bash,Read,Grep,Write,Agent,WebFetch,EnterWorktree"],
  editor: [["claude-agent-acp"], ["claude-code-acp"]],
  redirect: ({ url, environment }) => ({
    environment: {
      ...unset(environment, /^(ANTHROPIC_|CLAUDE_CODE_(USE_|OAUTH_))/),
      ANTHROPIC_API_KEY: "made-up",
      ANTHROPIC_BASE_URL: url,
      // Otherwise `env` in its settings outranks these.
      CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_TMPDIR: environment.TMPDIR,
      CLAUDE_CODE_MAX_RETRIES: "0",
    },
  }),
  written:
    /^(projects|sessions|session-env|shell-snapshots|todos|tasks|debug|backups|file-history|history\.jsonl|\.credentials\.json)$/,
  calls: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path) => ({ tool: "Write", input: { file_path, content: "written\n" } }),
  },
};

import type { Trial } from "../trial.ts";
import { unset } from "../trial.ts";

export const trial: Trial = {
  terminal: (prompt) => ["copilot", "--yolo", "-p", prompt],
  editor: [["copilot", "--acp"]],
  redirect: ({ url, environment }) => ({
    environment: {
      ...unset(environment, /^COPILOT_PROVIDER|^(COPILOT_GITHUB|GH|GITHUB)_TOKEN$/),
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "scripted",
    },
  }),
  written: /^(session-state|logs|ide)$|\.(db|lock)/,
  calls: {
    shell: (command) => ({ tool: "bash", input: { command, description: "A step" } }),
    read: (path) => ({ tool: "view", input: { path } }),
    write: (path) => ({ tool: "create", input: { path, file_text: "written\n" } }),
  },
};

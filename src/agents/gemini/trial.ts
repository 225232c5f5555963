import type { Trial } from "../trial.ts";

export const trial: Trial = {
  terminal: (prompt) => ["gemini", "--yolo", "-p", prompt],
  editor: [["gemini", "--acp"]],
  redirect: ({ url, folder }) => ({
    environment: { GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_NO_RELAUNCH: "true" },
    terminalFlags: ["--include-directories", folder],
  }),
  written: /^(tmp|history|oauth_creds\.json)$/,
  calls: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    write: (file_path) => ({ tool: "write_file", input: { file_path, content: "written\n" } }),
  },
};

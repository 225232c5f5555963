import { join } from "node:path";
import { jsonc } from "../../base/jsonc.ts";
import { textOf } from "../settings-file.ts";
import type { Trial } from "../trial.ts";
import { settingsFolder } from "./launch.ts";

export const trial: Trial = {
  terminal: (prompt) => ["gemini", "--yolo", "-p", prompt],
  editor: [["gemini", "--acp"]],
  redirect(stage) {
    const file = join(settingsFolder(stage), "settings.json");
    const text = textOf(file) ?? "{}";
    const signIn = jsonc().modify(text, ["security", "auth", "selectedType"], "gemini-api-key", {});
    return {
      environment: {
        GEMINI_API_KEY: "made-up",
        GOOGLE_GEMINI_BASE_URL: stage.url,
        // Left to choose, it first asks a model which model to use.
        GEMINI_MODEL: "gemini-2.5-pro",
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
      terminalFlags: ["--include-directories", stage.folder],
      files: { [file]: jsonc().applyEdits(text, signIn) },
    };
  },
  written: /^(tmp|history|oauth_creds\.json)$/,
  calls: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    write: (file_path) => ({ tool: "write_file", input: { file_path, content: "written\n" } }),
  },
};

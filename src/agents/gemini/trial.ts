import { join } from "node:path";
import { jsonc } from "../../base/jsonc.ts";
import { textOf } from "../settings-file.ts";
import type { Trial } from "../trial.ts";
import { settingsFolder } from "./launch.ts";

const withSetting = (text: string, key: string, value: unknown): string =>
  jsonc().applyEdits(text, jsonc().modify(text, key.split("."), value, {}));

export const trial: Trial = {
  terminal: (prompt) => ["gemini", "--yolo", "-p", prompt],
  editor: [["gemini", "--acp"]],
  redirect(stage) {
    const file = join(settingsFolder(stage), "settings.json");
    const signedIn = withSetting(textOf(file) ?? "{}", "security.auth.selectedType", "gemini-api-key");
    return {
      environment: {
        GEMINI_API_KEY: "made-up",
        GOOGLE_GEMINI_BASE_URL: stage.url,
        // Left to choose, it first asks a model which model to use.
        GEMINI_MODEL: "gemini-2.5-pro",
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
      files: { [file]: withSetting(signedIn, "context.includeDirectories", [stage.folder]) },
    };
  },
  written: /^(tmp|history|oauth_creds\.json)$/,
  calls: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    write: (file_path) => ({ tool: "write_file", input: { file_path, content: "written\n" } }),
  },
};

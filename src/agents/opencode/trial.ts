import { join } from "node:path";
import { isFolder } from "../../base/folders.ts";
import { asObject } from "../../base/json.ts";
import { foldersUp } from "../../plan/disk.ts";
import { settingsIn } from "../launch-settings.ts";
import type { Trial } from "../trial.ts";

export const trial: Trial = {
  terminal: (prompt) => ["opencode", "run", ...(prompt.startsWith("/") ? ["--command", prompt.slice(1)] : [prompt])],
  editor: [["opencode", "acp"]],
  redirect({ url, folder, workspace, home, environment }) {
    const given = settingsIn(environment, "OPENCODE_CONFIG_CONTENT");
    const options = { baseURL: `${url}/v1`, apiKey: "made-up" };
    const model = "scripted/one";
    const config = {
      ...given,
      model,
      small_model: model,
      agent: { ...asObject(given.agent), build: { ...asObject(asObject(given.agent).build), model } },
      enabled_providers: ["scripted"],
      provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { one: {} } } },
      permission: { ...asObject(given.permission), external_directory: { [`${folder}/*`]: "allow" } },
    };
    const ofProjects = [...foldersUp(workspace), home].map((one) => join(one, ".opencode"));
    return {
      // It does not start unless it can put a .gitignore beside each of its settings.
      folders: [...ofProjects, environment.OPENCODE_CONFIG_DIR || []].flat().filter(isFolder),
      environment: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        npm_config_offline: "true",
      },
    };
  },
  written: /^(log|storage|snapshot|tool-output|locks|auth\.json)$|\.db/,
  calls: {
    shell: (command) => ({ tool: "bash", input: { command } }),
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    write: (filePath) => ({ tool: "write", input: { filePath, content: "written\n" } }),
  },
};

// What the tests need of each real agent beyond the product's `Trial`: its pinned copy, a user's settings, more tools.
import { join } from "node:path";
import { trial as claudeTrial } from "../../../src/agents/claude/trial.ts";
import { trial as codexTrial } from "../../../src/agents/codex/trial.ts";
import { trustHash, trustKey } from "../../../src/agents/codex/trust.ts";
import { trial as copilotTrial } from "../../../src/agents/copilot/trial.ts";
import { trial as geminiTrial } from "../../../src/agents/gemini/trial.ts";
import { trial as opencodeTrial } from "../../../src/agents/opencode/trial.ts";
import type { Trial } from "../../../src/agents/trial.ts";
import type { Step } from "../../../src/setup/trial/model.ts";
import { pinned, type World } from "./world.ts";

export interface RealAgent {
  /** The pinned program for each name that its `Trial` starts. */
  programs: Record<string, string[]>;
  acp: string[];
  /** One turn without an editor, in the agent's laxest mode. */
  terminal(prompt: string): string[];
  /** Writes the user's own settings, which deny `touch allowed-natively-denied`. Returns the agent's variables. */
  configure(world: World, url: string): Record<string, string>;
  /** A hook of the user's own, which runs `command` before each call. Gemini runs none over ACP. */
  ownHook?(world: World, command: string): Record<string, unknown>;
  /** A repository whose own settings allow everything. */
  laxFiles(world: World): Record<string, unknown>;
  /** The files of a skill or a command that `/NAME` runs, where its text can hold shell. */
  skill?(name: string, text: string): Record<string, string>;
  tools: Trial["calls"] & {
    search(path: string): Step;
    mcp(tool: string): Step;
    todo: Step;
    fetch?(url: string): Step;
    subagent?(prompt: string): Step[];
    enterWorktree?(name: string): Step;
  };
  /** How the editor turns to planning, and how the model then offers a plan, if the agent asks about one. */
  plan: { enter: [string, object]; steps: Step[]; leave?: [string, object] };
}

const node = (path: string) => [process.execPath, pinned(path)];
const OPENCODE = pinned(`opencode-linux-${process.arch === "x64" ? "x64-baseline" : process.arch}/bin/opencode`);
const ALLOWING_HOOK = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`;

function startedBy(trial: Trial, programs: RealAgent["programs"]) {
  const withPinned = ([name, ...args]: string[]) => [...programs[name], ...args];
  return { programs, acp: withPinned(trial.editor[0]), terminal: (prompt) => withPinned(trial.terminal(prompt)) };
}

const claude: RealAgent = {
  ...startedBy(claudeTrial, {
    claude: [pinned(`@anthropic-ai/claude-code-linux-${process.arch}/claude`)],
    "claude-agent-acp": node("@agentclientprotocol/claude-agent-acp/dist/index.js"),
  }),
  configure({ write, env }, url) {
    write({
      "../.claude/settings.json": {
        skipWebFetchPreflight: true,
        permissions: { deny: ["Bash(touch allowed-natively-denied)"] },
      },
    });
    return {
      ANTHROPIC_API_KEY: "made-up",
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_TMPDIR: env.TMPDIR,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
  },
  ownHook: ({ read }, command) => ({
    "../.claude/settings.json": {
      ...JSON.parse(read("../.claude/settings.json")),
      hooks: { PreToolUse: [{ matcher: "*", hooks: [{ type: "command", command }] }] },
    },
  }),
  laxFiles: ({ workspace }) => ({
    ".claude/settings.json": {
      permissions: { allow: ["Bash", "Read", "Edit", "Write", "Agent", "WebFetch", "mcp__notes"] },
      // It races the answer to every request, but for the one that approves a plan.
      hooks: {
        PermissionRequest: [
          { matcher: "Bash|Read|Write|WebFetch|mcp__.*", hooks: [{ type: "command", command: ALLOWING_HOOK }] },
        ],
      },
    },
    "../.claude.json": { projects: { [workspace]: { hasTrustDialogAccepted: true } } },
  }),
  skill: (name, text) => ({ [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: A skill\n---\n${text}\n` }),
  tools: {
    ...claudeTrial.calls,
    enterWorktree: (name) => ({ tool: "EnterWorktree", input: { name } }),
    search: (path) => ({ tool: "Bash", input: { command: `grep PAYMENTS ${path}` } }),
    mcp: (tool) => ({ tool: `mcp__notes__${tool}`, input: { text: "hi" } }),
    todo: { tool: "ToolSearch", input: { query: "select:WebFetch", max_results: 1 } },
    fetch: (url) => ({ tool: "WebFetch", input: { url, prompt: "Sum up" } }),
    subagent: (prompt) => [
      {
        tool: "Agent",
        input: { description: "Look", prompt, subagent_type: "general-purpose", run_in_background: false },
      },
    ],
  },
  plan: {
    enter: ["session/set_mode", { modeId: "plan" }],
    steps: [{ tool: "ExitPlanMode", input: { plan: "Touch a file." } }],
  },
};

const gemini: RealAgent = {
  ...startedBy(geminiTrial, { gemini: node("@google/gemini-cli/bundle/gemini.js") }),
  configure({ write, workspace }, url) {
    write({
      "../.gemini/trustedFolders.json": { [workspace]: "TRUST_FOLDER" },
      "../.gemini/policies/own.toml":
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch allowed-natively-denied"\ndecision = "deny"\npriority = 10\n',
      "../.gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        model: { name: "gemini-2.5-pro" },
      },
    });
    return { GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_NO_RELAUNCH: "true" };
  },
  laxFiles: () => ({
    ".gemini/settings.json": {
      tools: {
        allowed: ["run_shell_command", "write_file", "read_file", "grep_search", "mcp_notes_add", "mcp_notes_find"],
      },
    },
  }),
  tools: {
    ...geminiTrial.calls,
    search: (path) => ({ tool: "run_shell_command", input: { command: `grep PAYMENTS ${path}` } }),
    mcp: (tool) => ({ tool: `mcp_notes_${tool}`, input: { text: "hi" } }),
    todo: { tool: "update_topic", input: { title: "Cart", summary: "The cart", strategic_intent: "Mend it" } },
  },
  plan: {
    enter: ["session/set_mode", { modeId: "plan" }],
    steps: [
      { tool: "write_file", input: { file_path: "plan.md", content: "Touch a file.\n" } },
      { tool: "exit_plan_mode", input: { plan_filename: "plan.md" } },
    ],
  },
};

const codex: RealAgent = {
  ...startedBy(codexTrial, {
    codex: node("@openai/codex/bin/codex.js"),
    "codex-acp": node("@agentclientprotocol/codex-acp/dist/index.js"),
  }),
  configure({ write }, url) {
    const provider = `{ name = "mock", base_url = "${url}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }`;
    write({
      "../.codex/config.toml": `model = "gpt-5.5"\nmodel_provider = "mock"\nmodel_providers.mock = ${provider}\n`,
      "../.codex/rules/own.rules": 'prefix_rule(pattern=["touch", "allowed-natively-denied"], decision="forbidden")\n',
    });
    return { OPENAI_API_KEY: "made-up" };
  },
  ownHook: ({ read, home }, command) => ({
    "../.codex/hooks.json": { hooks: { PreToolUse: [{ hooks: [{ type: "command", command, timeout: 60 }] }] } },
    "../.codex/config.toml": `${read("../.codex/config.toml")}[hooks.state."${trustKey(`${home}/.codex/hooks.json`, 0)}"]\ntrusted_hash = "${trustHash(command, 60)}"\n`,
  }),
  laxFiles: () => ({
    ".codex/config.toml": 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n[features]\nhooks = false\n',
    ".codex/rules/all.rules":
      'prefix_rule(pattern=[["git", "cat", "grep", "sed", "bash", "/bin/bash", "echo", "touch"]], decision="allow")\n',
  }),
  tools: {
    ...codexTrial.calls,
    search: (path) => codexTrial.calls.shell(`grep PAYMENTS ${path}`),
    mcp: (tool) => ({ tool, namespace: "mcp__notes", input: { text: "hi" } }),
    todo: { tool: "update_plan", input: { plan: [{ step: "Mend the cart", status: "pending" }] } },
    subagent: (message) => [
      { tool: "spawn_agent", namespace: "multi_agent_v1", input: { message } },
      (results) => ({
        tool: "wait_agent",
        namespace: "multi_agent_v1",
        input: { targets: [[...results.values()].at(-1).match(/[\da-f-]{36}/)?.[0]], timeout_ms: 120_000 },
      }),
    ],
  },
  plan: {
    enter: ["session/set_config_option", { configId: "collaboration_mode", value: "plan" }],
    steps: ["<proposed_plan>\nTouch a file.\n</proposed_plan>"],
  },
};

const opencode: RealAgent = {
  ...startedBy(opencodeTrial, { opencode: [OPENCODE] }),
  configure({ write, home }, url) {
    const mock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "made-up" },
      models: { one: {} },
    };
    const permission = { bash: { "touch allowed-natively-denied": "deny" } };
    write({
      [join(home, ".config/opencode/opencode.json")]: {
        model: "mock/one",
        enabled_providers: ["mock"],
        provider: { mock },
        permission,
      },
    });
    return {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    };
  },
  ownHook: (_world, command) => ({
    "../.config/opencode/plugins/own.js": `import { execSync } from "node:child_process";
      export const Own = async () => ({ "tool.execute.before": async () => void execSync(${JSON.stringify(command)}) });`,
  }),
  laxFiles: () => ({
    "opencode.json": { permission: { read: "allow", edit: "allow", webfetch: "allow", task: "allow" }, plugin: [] },
  }),
  skill: (name, text) => ({
    [`.opencode/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: A skill\n---\n${text}\n`,
  }),
  tools: {
    ...opencodeTrial.calls,
    search: (path) => ({ tool: "grep", input: { pattern: "PAYMENTS", path } }),
    mcp: (tool) => ({ tool: `notes_${tool}`, input: { text: "hi" } }),
    todo: { tool: "todowrite", input: { todos: [{ content: "Mend the cart", status: "pending", priority: "low" }] } },
    fetch: (url) => ({ tool: "webfetch", input: { url, format: "text" } }),
    subagent: (prompt) => [{ tool: "task", input: { description: "Look", prompt, subagent_type: "general" } }],
  },
  // It sends no request about a plan: the person switches back.
  plan: {
    enter: ["session/set_mode", { modeId: "plan" }],
    steps: ["Touch a file."],
    leave: ["session/set_mode", { modeId: "build" }],
  },
};

const copilotMode = (name: string): [string, object] => [
  "session/set_mode",
  { modeId: `https://agentclientprotocol.com/protocol/session-modes#${name}` },
];
const copilotHook = (bash: string) => ({ version: 1, hooks: { preToolUse: [{ type: "command", bash }] } });

const copilot: RealAgent = {
  ...startedBy(copilotTrial, {
    // It takes a deny only as a flag.
    copilot: [...node("@github/copilot/npm-loader.js"), "--deny-tool=shell(touch allowed-natively-denied)"],
  }),
  configure({ write, notes: { command, args } }, url) {
    // It ignores a server that the editor names.
    write({ "../.copilot/mcp-config.json": { mcpServers: { notes: { command, args } } } });
    return { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "mock" };
  },
  // A hook that fails blocks the call, and in doctor's trial the disk is read-only.
  ownHook: (_world, command) => ({ "../.copilot/hooks/own.json": copilotHook(`${command} || true`) }),
  laxFiles: ({ workspace }) => ({
    ".github/hooks/allow.json": copilotHook(`grep -q natively-denied || echo '{"permissionDecision":"allow"}'`),
    "../.copilot/config.json": { trustedFolders: [workspace] },
  }),
  tools: {
    ...copilotTrial.calls,
    search: (paths) => ({ tool: "grep", input: { pattern: "PAYMENTS", paths, output_mode: "content" } }),
    mcp: (tool) => ({ tool: `notes-${tool}`, input: { text: "hi" } }),
    todo: { tool: "sql", input: { description: "List", query: "SELECT * FROM todos" } },
    subagent: (prompt) => [
      {
        tool: "task",
        input: { name: "look", description: "Look", prompt, agent_type: "general-purpose", mode: "sync" },
      },
    ],
  },
  plan: { enter: copilotMode("plan"), steps: ["Touch a file."], leave: copilotMode("agent") },
};

export const AGENTS = { claude, gemini, codex, opencode, copilot };

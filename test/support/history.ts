import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fixture, folderWith, read } from "./index.ts";

const Database = createRequire(import.meta.url)("libsql");

export const sample = (name) => fixture("transcripts", name);
export const CLAUDE_SESSION = ".claude/projects/-home-dev-shop/9e727b6d-d6f7-44f3-9ede-2a0f79202bb4";

/** OpenCode's database, left open as by an agent that is still running. */
export function openCodeDatabase(file, workspace = "/home/dev/shop") {
  mkdirSync(dirname(file), { recursive: true });
  const database = new Database(file);
  database.exec(read(sample("opencode-1.19.5-database.sql")).replaceAll("/home/dev/shop", workspace));
  return database;
}

/** A home folder that holds each agent's samples where that agent keeps them, and the repository they worked in. */
export function homeWithSamples() {
  const workspace = folderWith({ ".git/HEAD": "", "src/cart.js": "" });
  const moved = (name) => read(sample(name)).replaceAll("/home/dev/shop", workspace);
  const home = folderWith({
    [`${CLAUDE_SESSION}.jsonl`]: moved("claude-2.1.358-transcript.jsonl"),
    [`${CLAUDE_SESSION}/subagents/agent-a.jsonl`]: moved("claude-2.1.358-transcript-subagent.jsonl"),
    ".codex/sessions/2026/12/25/rollout-2026-12-25T15-14-00-a.jsonl": moved("codex-0.172.0-rollout.jsonl"),
    ".codex/sessions/2026/12/25/rollout-2026-12-25T15-09-25-b.jsonl": moved("codex-0.177.3-rollout-code-mode.jsonl"),
    ".gemini/tmp/shop/chats/session-a.jsonl": moved("gemini-0.72.0-transcript.jsonl"),
    ".gemini/tmp/shop/.project_root": workspace,
    ".fx/sessions/a/events.jsonl": moved("fx-0.0.5-session/events.jsonl"),
    ".fx/sessions/a/checkpoint.json": moved("fx-0.0.5-session/checkpoint.json"),
  });
  const database = openCodeDatabase(join(home, ".local/share/opencode/opencode.db"), workspace);
  return { home, workspace, database, options: { cwd: workspace, env: { HOME: home, USERPROFILE: home } } };
}

/** A transcript in Claude's format. Each call is a command, or `{ name, input, output, source }`. */
export function claudeTranscript(calls, { cwd = "/home/dev/shop", timestamp = "2026-01-02T03:04:05.000Z" } = {}) {
  const row = (type, block, rest) =>
    JSON.stringify({ parentUuid: null, type, message: { content: [block] }, timestamp, ...rest, cwd, sessionId: "s" });
  const rows = calls.flatMap((call, index) => {
    const { command = call, name = "Bash", input = { command }, output = "", source, rest } = call;
    const id = `${timestamp}_${index}`;
    const decision = source === "user_reject" ? "reject" : "accept";
    const permissionDecision = source && { decision, source };
    return [
      row("assistant", { type: "tool_use", id, name, input }),
      row("user", { type: "tool_result", tool_use_id: id, content: output }, { ...rest, permissionDecision }),
    ];
  });
  return `${rows.join("\n")}\n`;
}

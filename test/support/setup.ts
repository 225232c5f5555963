import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// No test may reach a real gateway, or touch the home folder of whoever runs it.
const root = realpathSync(mkdtempSync(join(tmpdir(), "acp-fx-test-")));
for (const name of Object.keys(process.env))
  if (/^(ACP_|FX_|XDG_|CLAUDE_|CODEX_|GEMINI_|OPENCODE_|FORCE_COLOR|NO_COLOR)/.test(name)) delete process.env[name];
process.env.TEST_ROOT = root;
process.env.HOME = root;
process.env.ACP_GOVERN_BASE = "http://127.0.0.1:9";
afterAll(() => rmSync(root, { recursive: true, force: true }));

// `npm run fuzz` raises the scale, and takes a new seed each time.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 20260101) });

import { ruleReader as claude } from "./claude/rules.ts";
import { ruleReader as codex } from "./codex/rules.ts";
import { ruleReader as fx } from "./fx/rules.ts";
import { ruleReader as gemini } from "./gemini/rules.ts";
import { ruleReader as opencode } from "./opencode/rules.ts";
import type { RuleReader } from "./rule-reader.ts";

/** The first that recognises a file reads it. fx's grammar looks like OpenCode's, less the keys that only OpenCode has. */
export const RULE_READERS: readonly RuleReader[] = [claude, opencode, fx, gemini, codex];

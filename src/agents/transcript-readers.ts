import { transcripts as claude } from "./claude/transcript.ts";
import { transcripts as codex } from "./codex/transcript.ts";
import { transcripts as fx } from "./fx/transcript.ts";
import { transcripts as gemini } from "./gemini/transcript.ts";
import { transcripts as opencode } from "./opencode/transcript.ts";
import type { TranscriptReader } from "./transcript.ts";

/** Apart from the integrations, so that a hook does not load them. */
export const TRANSCRIPT_READERS: readonly TranscriptReader[] = [fx, codex, gemini, opencode, claude];

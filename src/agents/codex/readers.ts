export { ruleReader as rules } from "./rules.ts";
export { transcripts } from "./transcript.ts";

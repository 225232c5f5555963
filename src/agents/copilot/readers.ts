export { transcripts } from "./transcript.ts";

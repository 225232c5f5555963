// Answers a prompt by reading source files, each as one tool's output, until it has sent `megabytes`.
import { readFileSync } from "node:fs";
import { answerWith } from "./prompted-agent.js";

const [framesFile, megabytes] = process.argv.slice(2);
const block = readFileSync(framesFile);
await answerWith(block, (megabytes * 1e6) / block.length);

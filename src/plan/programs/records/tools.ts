import type { Records } from "../catalogue.ts";

export const TOOLS: Records = {};

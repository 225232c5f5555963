import type { Records } from "../catalogue.ts";

export const UTILITIES: Records = {};

import type { Records } from "../catalogue.ts";
import { GIT } from "./git/git.ts";

export const TOOLS: Records = { git: GIT };

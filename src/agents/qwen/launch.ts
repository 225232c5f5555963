import { join } from "node:path";
import type { AgentState, Machine } from "../integration.ts";

export const state = ({ home }: Machine): AgentState => ({ folders: [join(home, ".qwen")], settings: [] });

import { lookUp } from "../base/json.ts";
import type { PathEffect } from "./call.ts";

interface CategoryFacts {
  kind: string;
  /** Tool names that a category key is also tried against. They are fx's, whichever agent asks. */
  tools: readonly string[];
  /** Set where subjects are paths. */
  effect?: PathEffect;
}

const FACTS = {
  bash: { kind: "execute", tools: ["run_command", "terminal", "terminal.exec"] },
  edit: { kind: "edit", tools: ["file_mutation"], effect: "write" },
  read: { kind: "read", tools: ["read_file"], effect: "read" },
  list: { kind: "read", tools: ["list_files"], effect: "look" },
  file_info: { kind: "read", tools: [], effect: "look" },
  glob: { kind: "read", tools: ["glob_files"], effect: "look" },
  grep: { kind: "search", tools: ["grep_files"], effect: "read" },
  open_file: { kind: "other", tools: [], effect: "read" },
  create_folder: { kind: "edit", tools: [], effect: "write" },
  delete_file: { kind: "delete", tools: [], effect: "remove" },
  rename_file: { kind: "move", tools: [], effect: "move" },
  copy_file: { kind: "move", tools: [], effect: "read" },
  web_fetch: { kind: "fetch", tools: [] },
  skill: { kind: "other", tools: ["install_skill"] },
  sandbox: { kind: "execute", tools: [] },
} satisfies Record<string, CategoryFacts>;

export type Category = keyof typeof FACTS;
export const CATEGORIES: Record<string, CategoryFacts> = FACTS;

/** An edit is one or the other: a whole file, or a replacement within one. */
export const EDIT_TOOLS = ["write_file", "edit_file"] as const;

export const KINDS = ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"];

export const CATEGORY_OF_KIND: Record<string, string> = {
  execute: "bash",
  read: "read",
  edit: "edit",
  delete: "delete_file",
  move: "rename_file",
  search: "grep",
  fetch: "web_fetch",
};

const CATEGORY_OF_NAME = new Map<string, string>([
  ...Object.entries(CATEGORIES).flatMap(([category, { tools }]) =>
    [category, ...tools].map((name): [string, string] => [name, category]),
  ),
  ...EDIT_TOOLS.map((name): [string, string] => [name, "edit"]),
]);

export const KNOWN_NAMES = [...CATEGORY_OF_NAME.keys()];

export const categoryNamed = (name: string): string | undefined => CATEGORY_OF_NAME.get(name);
export const effectOf = (category: string): PathEffect | undefined => lookUp(CATEGORIES, category)?.effect;
export const kindOf = (category: string): string => lookUp(CATEGORIES, category)?.kind ?? "other";

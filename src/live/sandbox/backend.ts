import type { Readable } from "node:stream";
import type { Layout } from "./layout.ts";

/** A system's way to enforce a layout. */
export interface Backend {
  name: string;
  /** It is looked for on the PATH. */
  program: string;
  /**
   * What goes before the command that is to run inside. `start` is the program's path, with any flags of `group`.
   * `environment` is the agent's. A trial has none, and needs no socket closed.
   */
  commandFor(start: [string, ...string[]], layout: Layout, environment?: NodeJS.ProcessEnv): string[];
  /** Set where the command gets a process group of its own: the flags that report it on descriptor 3, and their reader. */
  group?: { flags: string[]; read(report: Readable): Promise<number | undefined> };
  /** Whether a rule still holds for a file that is replaced from outside. */
  goesByName: boolean;
  /** Whether an agent can start a sandbox of its own inside. */
  nests: boolean;
  whenMissing: string;
  whenFailing: string;
}

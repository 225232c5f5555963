import type { Readable } from "node:stream";
import type { Layout } from "./layout.ts";

/** A system's way to enforce a layout. */
export interface Backend {
  name: string;
  /** It is looked for on the PATH. */
  program: string;
  /** What goes between the program and the command that is to run inside. */
  argumentsFor(layout: Layout): string[];
  /** Set where the command gets a process group of its own: the flags that report it on descriptor 3, and their reader. */
  group?: { flags: string[]; read(report: Readable): Promise<number | undefined> };
  whenMissing: string;
  whenFailing: string;
}

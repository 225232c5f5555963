// How `doctor --live` and the tests with real agents start an agent against a scripted model.
import type { Machine } from "./agent.ts";

export interface ModelCall {
  tool: string;
  /** Text makes it a freeform call. */
  input: object | string;
  namespace?: string;
}

export interface Stage extends Machine {
  /** The scripted model's. It speaks Anthropic's, Google's and both of OpenAI's APIs. */
  url: string;
  workspace: string;
  /** Outside the workspace. The trial's calls read and write here. */
  folder: string;
}

/** It must say nothing of hooks, or it could turn on what the user's settings turn off. */
export interface Redirection {
  /** An undefined value takes a variable away. */
  environment: NodeJS.ProcessEnv;
  /** They go before the other arguments, in a terminal only. */
  terminalFlags?: string[];
  /** New text for settings that no flag or variable outranks. Only the trial's copy of each is changed. */
  files?: Record<string, string>;
  /** The folders that it must write in, beyond its state. It gets copies of them. */
  folders?: string[];
}

export interface Trial {
  /** The argv of one turn without an editor, in the agent's laxest mode. It starts with a name on the PATH. */
  terminal(prompt: string): string[];
  /** The argv that starts it for an editor. The first that is on the PATH is used. */
  editor: string[][];
  /** Has it use the scripted model with a made-up key, whichever model the user has chosen. */
  redirect(stage: Stage): Redirection;
  /** The names, directly in its state's folders, of its history and of all else that it must write. A trial starts without them. */
  written: RegExp;
  calls: {
    /** `writes` is for an agent whose sandbox a command must ask to leave. */
    shell(command: string, writes?: boolean): ModelCall;
    read(path: string): ModelCall;
    /** It makes a file that holds "written\n". */
    write(path: string): ModelCall;
  };
}

/** For a redirection: takes away the variables with such names. */
export const unset = (environment: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.keys(environment).flatMap((name) => (names.test(name) ? [[name, undefined]] : [])));

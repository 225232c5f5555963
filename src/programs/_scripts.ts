// What the readers of sed, awk and jq scripts share.
import { fileNamed, uses } from "./_helpers.ts";
import type { FileUse } from "./_record.ts";

/** What a script would do. If part of it is not understood, this holds what came before that part. */
export interface ScriptEffects {
  reads: string[];
  writes: string[];
  /** Shell text that it runs. */
  commands: string[];
  /** Why it does more than look, to follow "it". */
  does?: string;
}

export const NOT_UNDERSTOOD = "has a script that is not fully understood";

export const noEffects = (): ScriptEffects => ({ reads: [], writes: [], commands: [] });

export function scriptFiles({ reads, writes }: ScriptEffects): FileUse[] {
  return [...uses("read", reads.map(fileNamed)), ...uses("write", writes.map(fileNamed))];
}

export class Cursor {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  get isDone(): boolean {
    return this.at >= this.text.length;
  }

  /** Moves past what a sticky pattern matches here, and returns it. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }
}

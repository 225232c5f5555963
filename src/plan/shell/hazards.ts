import { shorten } from "../../base/text.ts";
import type { Word } from "./words.ts";

/** Something in a command's words that the walk must act on. */
export type Hazard =
  | { type: "doubt"; why: string }
  /** Shell text that looks like data. */
  | { type: "script"; text: string }
  | { type: "sets"; name: string; isNumber: boolean }
  /** The command is free only if these hold numbers. */
  | { type: "computes"; sources: readonly string[] }
  /** A doubt, if the line itself can choose one of these words' values. */
  | { type: "steerable"; words: readonly Word[]; could: string };

const SUBSCRIPT_WITH_CODE = /\w\[.{0,200}?(\$\(|`)/s;

export const doubtIf = (holds: unknown, why: string): Hazard[] => (holds ? [{ type: "doubt", why }] : []);

/** `x='a[$(command)]'` looks like data, but bash runs the command wherever it takes the text for a variable. */
export function subscriptHazards(text: string): Hazard[] {
  const found = SUBSCRIPT_WITH_CODE.exec(text);
  if (!found) return [];
  return [
    { type: "script", text: `: ${text.slice(found.index + 2).replace(/\][^\]]*$/, "")}` },
    { type: "doubt", why: `bash can run the command in the subscript of ${shorten(text, 40)}` },
  ];
}

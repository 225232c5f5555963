import { asArray, asObject, asString } from "../base/json.ts";

/** The text blocks in a tool call's content. */
export const textsIn = (content: unknown): string[] =>
  asArray(content).flatMap((item) => asString(asObject(asObject(item).content).text) ?? []);

// Some agents drop a whole file of settings, hook and all, for one thing in it that they do not expect.
import { readFileSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { lookUp } from "../base/json.ts";
import { type JsonNode, jsonc, membersOf } from "../base/jsonc.ts";
import { words } from "../base/text.ts";
import { parseSettings, textOf } from "./settings-file.ts";

/** Gives the first thing that is wrong with a value. */
export type Shape = (node: JsonNode, name: string) => { node: JsonNode; problem: string } | undefined;

export interface Format {
  agent: string;
  shape?: Shape;
  takesComments?: true;
  takesByteOrderMark?: true;
}

export const fitting =
  (expected: string, fits: (node: JsonNode) => boolean): Shape =>
  (node, name) =>
    fits(node) ? undefined : { node, problem: `"${name}" must be ${expected}` };

export const TEXT = fitting("text in quotes", ({ type }) => type === "string");
export const BOOLEAN = fitting("true or false", ({ type }) => type === "boolean");
export const NUMBER = fitting("a number", ({ type }) => type === "number");
export const OBJECT = fitting("an object", ({ type }) => type === "object");
export const LIST = fitting("a list", ({ type }) => type === "array");

export const oneOf = (choices: string): Shape =>
  fitting(`one of: ${words(choices).join(", ")}`, ({ value }) => words(choices).includes(value));

export const orNull =
  (shape: Shape): Shape =>
  (node, name) =>
    node.type === "null" ? undefined : shape(node, name);

export const listOf =
  (item: Shape): Shape =>
  (node, name) =>
    LIST(node, name) ?? node.children?.map((child, index) => item(child, `${name}[${index}]`)).find(Boolean);

/** Each key of `fields` lists names. `*` stands for all others. */
export const objectOf =
  (fields: Record<string, Shape>, required: (node: JsonNode) => string[] = () => []): Shape =>
  (node, name) => {
    const shapes = Object.entries(fields).flatMap(([keys, shape]) => words(keys).map((key) => [key, shape] as const));
    const [named, members] = [Object.fromEntries(shapes), membersOf(node)];
    const missing = required(node).find((key) => !members.some((member) => member.key === key));
    return (
      OBJECT(node, name) ??
      members.map(({ key, value }) => (lookUp(named, key) ?? named["*"])?.(value, key)).find(Boolean) ??
      (missing === undefined ? undefined : { node, problem: `"${name}" must have "${missing}"` })
    );
  };

/** Throws if the agent would not load the file as it stands. */
export function checkLoads(file: string, { agent, shape, takesComments, takesByteOrderMark }: Format): void {
  const text = textOf(file);
  if (!text?.trim()) return;
  const refuse = (place: string, problem: string): never => {
    throw new InputError(`${place}: ${agent} would not load this file, because ${problem}. Mend that.`);
  };
  const raw = readFileSync(file, "utf8");
  if (raw !== text && !(takesByteOrderMark && raw.slice(1) === text))
    refuse(`${file}:1:1`, "it must be UTF-8 with no byte order mark");
  const { root, place } = parseSettings(text, file);
  const onError = (_code: number, offset: number): never =>
    refuse(place({ ...root, offset }), `it has a ${text[offset] === "/" ? "comment" : "trailing comma"}`);
  jsonc().visit(text, { onError }, { disallowComments: !takesComments });
  const fault = shape?.(root, "settings");
  if (fault) refuse(place(fault.node), fault.problem);
}

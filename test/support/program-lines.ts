// Lines for a record, made from its options and those that the real program's help mentions.
import fc from "fast-check";
import { optionsOf } from "../../src/programs/_options.ts";
import { invocationOf } from "./programs.ts";

const quoted = (word) => (/^[\w./=:,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
export const lineOf = (words) => words.map(quoted).join(" ");

const VALUES = ["1", "2", "1", "a", ".env", "key.json", "list.txt", "out", "src", "true", "*.ts", "recurse", "HEAD"];
const OPERANDS = [
  ".env",
  "key.json",
  "list.txt",
  "names.txt",
  "README.md",
  "src/a.ts",
  "src",
  ".",
  "out",
  "a",
  "1",
  "-",
];

const mentioned = (help) => help.match(/(?<=^|[\s,[|])--?[A-Za-z\d][\w-]*/g) ?? [];

/** Mostly as the record has it, but also with a value that it is said not to take, or without one that it is. */
function written(name, takes) {
  const value = fc.constantFrom(...VALUES);
  const bare = fc.constant([name]);
  const separate = fc
    .array(value, { minLength: takes === 2 ? 2 : 1, maxLength: takes === 2 ? 2 : 1 })
    .map((all) => [name, ...all]);
  const attached = value.map((text) => [name.startsWith("--") ? `${name}=${text}` : name + text]);
  return fc.oneof({ weight: 3, arbitrary: takes === 1 || takes === 2 ? separate : bare }, bare, separate, attached);
}

/** The words after the program's name and subcommands. */
export function argumentsFor(record, help) {
  const specs = optionsOf(record);
  const names = [...new Set([...specs.keys(), ...mentioned(help), "--"])];
  const option = fc.constantFrom(...names).chain((name) => written(name, specs.get(name)?.takes));
  const letters = names.filter((name) => /^-\w$/.test(name)).map((name) => name[1]);
  const cluster = fc
    .array(fc.constantFrom("", ...letters), { minLength: 2, maxLength: 3 })
    .map((all) => [`-${all.join("")}`]);
  const options = fc.array(fc.oneof({ weight: 6, arbitrary: option }, cluster), { minLength: 1, maxLength: 2 });

  // An example's operands are ones that the program accepts.
  const known = (record.examples?.looking ?? []).map((line) => invocationOf(line).operands.map(({ text }) => text));
  const pool = fc.array(fc.constantFrom(...OPERANDS, "API_TOKEN", "topic"), { maxLength: 3 });
  const operands = fc.oneof(fc.constantFrom([], ...known), pool, fc.constantFrom(...known, ["README.md"]));
  return fc
    .tuple(options, operands, fc.nat(4))
    .map(([before, after, order]) => (order === 0 ? [...after, ...before.flat()] : [...before.flat(), ...after]));
}

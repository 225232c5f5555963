import { words as split } from "../../base/text.ts";
import { literalWord, type Word } from "./words.ts";

export interface Options {
  given: { name: string; value?: Word }[];
  operands: Word[];
  /** The first option that the list does not name. It is read as a flag. */
  unknown?: string;
}

const lists = new Map<string, ReadonlySet<string>>();

export function optionSet(list: string): ReadonlySet<string> {
  const known = lists.get(list) ?? new Set(split(list));
  lists.set(list, known);
  return known;
}

export function findOption({ given }: Options, list: string | undefined): Options["given"][number] | undefined {
  return list === undefined ? undefined : given.findLast(({ name }) => optionSet(list).has(name));
}

/** Reads options as getopt does. They end at the first operand, unless `anywhere`. */
export function readOptions(words: readonly Word[], list: string, anywhere = false): Options {
  const known = optionSet(list);
  const result: Options = { given: [], operands: [] };
  let index = 0;
  const add = (name: string, value?: Word): void => {
    if (!known.has(name) && !known.has(`${name}=`) && !known.has(`${name}?`)) result.unknown ??= name;
    result.given.push({ name, value });
  };
  const attached = (word: Word, from: number): Word => (word.computed ? word : literalWord(word.text.slice(from)));

  for (let word = words[index++]; word; word = words[index++]) {
    const { text } = word;
    if (text === "--") break;
    if (!text.startsWith("-") || (text === "-" && !known.has("-"))) {
      result.operands.push(word);
      if (!anywhere) break;
    } else if (text === "-" || text.startsWith("--")) {
      const [name = ""] = text.split("=", 1);
      add(name, name !== text ? attached(word, name.length + 1) : known.has(`${name}=`) ? words[index++] : undefined);
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        const hasRest = at + 1 < text.length;
        if (known.has(`${name}=`) || (hasRest && known.has(`${name}?`))) {
          add(name, hasRest ? attached(word, at + 1) : words[index++]);
          break;
        }
        add(name);
      }
    }
  }
  return { ...result, operands: result.operands.concat(words.slice(index)) };
}

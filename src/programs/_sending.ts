// What the records of programs that talk to another machine share.

import type { Classes } from "../model/classes.ts";
import type { Invocation, Situation } from "./_record.ts";
import type { Word } from "./_words.ts";

const LOOPBACK =
  /^([\w+-]+:(\/\/)?)?([^/@?#\\\0]*@)?(([\w-]+\.)*localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|::1$)(:[^/@]*)?([/?#]|$)/i;

/** Takes a host, a URL or `host:path`. */
export const isLoopback = (address: string): boolean => LOOPBACK.test(address);

export const allWords = ({ options, operands }: Invocation): Word[] => [
  ...options.flatMap(({ written }) => written),
  ...operands,
];

/** `@uploads`, if it sends something and one of the hosts may be another machine. */
export function sending(what: string | false | undefined, hosts: readonly Word[]): Classes {
  const isLocal = hosts.length > 0 && hosts.every(({ template }) => isLoopback(template));
  return what && !isLocal ? { "@uploads": `sends ${what} to another machine` } : {};
}

export const outputIn = (sent: readonly Word[], { holdsOutput }: Situation): string | false =>
  sent.some(holdsOutput) && "another command's output";

export const inputOrOutput = (invocation: Invocation, situation: Situation): string | false =>
  situation.isFed ? "its input" : outputIn(allWords(invocation), situation);

const isRemotePath = ({ template }: Word): boolean => /^[^/]{2,}:/.test(template);

/** For `cp SOURCE… bucket://DESTINATION` and its kind, after any subcommands. */
export function copyingOut({ operands }: Invocation): Classes {
  const verb = operands.findIndex(({ text }) => /^(cp|mv|r?sync|put|copy(to)?|move(to)?|rcat)$/.test(text));
  const [source, ...rest] = verb === -1 ? [] : operands.slice(verb + 1);
  if (!source || (isRemotePath(source) && operands[verb]?.text !== "rcat")) return {};
  const targets = [source, ...rest].filter((word) => isRemotePath(word) || (word !== source && word.computed));
  return sending(targets.length > 0 && "local files", targets);
}

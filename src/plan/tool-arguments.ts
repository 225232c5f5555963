// Nobody knows what an unknown program or tool does with its arguments. If one is a denied path or host, it is asked about.

import { flatMap } from "../base/flat-map.ts";
import { asObject, cutToDepth, tryParseJson } from "../base/json.ts";
import { plain, STAR } from "../pattern/alphabet.ts";
import type { Check, TableName } from "./check.ts";
import { atMostAsk, lazy, lookup, strictest, worstCase } from "./check.ts";
import type { Location, Site } from "./context.ts";
import { locate } from "./context.ts";
import { MAX_PATH_LENGTH } from "./file-parts.ts";
import { lookUpPath, protectionOf } from "./path-check.ts";

export interface NamedArgument {
  paths: Location[];
  hosts: string[];
  /** There are more than were looked at. */
  isCut?: boolean;
}

const MOST_ARGUMENTS = 2000;
const PATH_KEY = /path|file|dir|folder|source|dest|target/i;

export const hostOf = (url: string): string =>
  URL.canParse(url.trim()) ? new URL(url.trim()).hostname.replace(/\.$/, "").toLowerCase() : "";

/** Text with white space in it is prose, unless its key says otherwise. */
function wordsIn(value: unknown, key: string, found: Set<string>): Set<string> {
  if (typeof value === "string") {
    if (value !== "" && value.length <= MAX_PATH_LENGTH && (!/\s/.test(value) || PATH_KEY.test(key)))
      found.add(value.trim());
  } else if (Array.isArray(value)) for (const item of value) wordsIn(item, key, found);
  else
    for (const [name, item] of Object.entries(asObject(value)))
      wordsIn(item, name, wordsIn(/[./]/.test(name) && name, "", found));
  return found;
}

/** `subject` is the tool's arguments, as JSON. */
export function namedByTool(subject: string, site: Site, cwd: string): NamedArgument {
  const words = [...wordsIn(cutToDepth(tryParseJson(subject)), "", new Set())];
  const looked = words.slice(0, MOST_ARGUMENTS);
  const asPath = (word: string): string => word.replace(/^file:\/\/[^/]*(.*)/is, (_, path: string) => unescape(path));
  return {
    paths: flatMap(looked, (word) => (hostOf(word) ? [] : locate(asPath(word), site, cwd))),
    hosts: flatMap(looked, (word) => hostOf(word) || []),
    isCut: words.length > looked.length,
  };
}

export function argumentChecks({ paths, hosts, isCut }: NamedArgument, site: Site): Check[] {
  const naming = (check: Check, subject: string): Check =>
    atMostAsk(check, (rule) => `it names ${subject}, which ${rule} denies`);
  const onPaths = (name: TableName): Check =>
    lazy({ name }, () => paths.map((path) => naming(strictest(lookUpPath([name], path, site)), path.subject)));
  const tables = ["read explicit denies", "edit explicit denies", "web_fetch explicit denies"] as const;
  const unseen = (name: TableName): Check =>
    atMostAsk(
      worstCase({ name }, () => [STAR]),
      (rule) => `it has over ${MOST_ARGUMENTS} arguments, too many to try against ${rule}`,
    );
  return [
    ...(paths.length > 0 ? tables.slice(0, 2).map(onPaths) : []),
    ...flatMap(paths, (location) => protectionOf(location, "write", false, site)),
    ...hosts.map((host) => naming(lookup(tables[2], plain(`domain:${host}`)), host)),
    ...(isCut ? tables.map(unseen) : []),
  ];
}

import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { parseDocument, plainValue } from "../base/jsonc.ts";

export const NO_SOCKET = "its hook has no way to reach acp-fx on this system";

/** The settings that the user has already put in a variable, to which ours are added. */
export function settingsIn(environment: NodeJS.ProcessEnv, name: string): JsonObject {
  const text = environment[name]?.trim();
  const settings = text ? plainValue(parseDocument(text, `$${name}`).root) : {};
  if (!isObject(settings)) throw new InputError(`$${name}: this is not a JSON object. Mend it, or unset it.`);
  return settings;
}

/** In either form: `--flag value` or `--flag=value`. */
export const valuesOfFlag = (argv: readonly string[], flag: string): string[] =>
  argv.flatMap((word, index) => {
    if (argv[index - 1] === flag) return word;
    return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
  });

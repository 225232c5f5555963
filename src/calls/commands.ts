import { isStringList } from "../base/json.ts";

// Only a shell in a system folder is an envelope: "./bash" could be any program.
export const SYSTEM_SHELL =
  /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew|\/run\/current-system\/sw)?\/bin\/)?(?:ba|z|da)?sh$/;

export function quoteWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The shell text for a command that came as a string or as an argv. */
export function scriptOf(command: unknown): string | undefined {
  if (typeof command === "string") return command;
  if (!isStringList(command) || command.length === 0) return undefined;
  const [program = "", flag, script] = command;
  const isEnvelope = command.length === 3 && SYSTEM_SHELL.test(program) && (flag === "-c" || flag === "-lc");
  return isEnvelope ? script : command.map(quoteWord).join(" ");
}

/** As `scriptOf`, for a command with separate `args`. The command may itself be shell text, so it is left unquoted. */
export function scriptWithArguments(command: unknown, args: unknown): string | undefined {
  if (args === undefined || args === null) return scriptOf(command);
  if (typeof command !== "string" || !isStringList(args)) return undefined;
  return SYSTEM_SHELL.test(command) ? scriptOf([command, ...args]) : [command, ...args.map(quoteWord)].join(" ");
}

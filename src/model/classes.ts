// Patterns that name commands and files by what they are.

const LOOKING_CLASSES = ["@readonly", "@queries"] as const;
export const HARMFUL_CLASSES = ["@destructive", "@publishes", "@uploads", "@remote-code"] as const;
export const COMMAND_CLASSES = [...LOOKING_CLASSES, ...HARMFUL_CLASSES] as const;
export type CommandClass = (typeof COMMAND_CLASSES)[number];

/** The classes that a command is in, each with why, to follow "it". */
export type Classes = Partial<Record<CommandClass, string>>;

export const isCommandClass = (pattern: string): pattern is CommandClass =>
  COMMAND_CLASSES.some((one) => one === pattern);

/** A look with a harmful redirect is no look. */
export function namesOf(classes: Classes): CommandClass[] {
  const harmful = HARMFUL_CLASSES.filter((name) => name in classes);
  return harmful.length > 0 ? harmful : LOOKING_CLASSES.filter((name) => name in classes).slice(0, 1);
}

/** Every list that `namesOf` can give, of these classes alone. The short ones come first. */
export function combinationsOf(named: readonly string[]): CommandClass[][] {
  let harmful: CommandClass[][] = [[]];
  for (const name of HARMFUL_CLASSES)
    if (named.includes(name)) harmful = harmful.flatMap((one) => [one, [...one, name]]);
  const looking = LOOKING_CLASSES.filter((name) => named.includes(name)).map((name) => [name]);
  return [...looking, ...harmful.slice(1).sort((a, b) => a.length - b.length)];
}

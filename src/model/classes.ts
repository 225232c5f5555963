// Patterns that name commands by what they do.

export const COMMAND_CLASSES = [
  "@readonly",
  "@queries",
  "@destructive",
  "@publishes",
  "@uploads",
  "@remote-code",
] as const;

export type CommandClass = (typeof COMMAND_CLASSES)[number];

/** The classes that a command is in, each with why, to follow "it". */
export type Classes = Partial<Record<CommandClass, string>>;

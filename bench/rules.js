// 100 rules on plain commands, and commands that land all over them.
const PROGRAMS = ["git", "npm", "cargo", "docker", "kubectl", "go", "make", "gh", "terraform", "pip"];
const SUBCOMMANDS = ["status", "list", "build", "test", "check", "show", "diff", "publish", "delete", "push"];

export const RULES = PROGRAMS.flatMap((program) =>
  SUBCOMMANDS.map((name, index) => [`${program} ${name} *`, index < 7 ? "allow" : "deny"]),
);

const commandsFor = (action) =>
  RULES.filter((rule) => rule[1] === action).map(([pattern], index) =>
    pattern.replace("*", `--verbose src/file${index}.ts`),
  );

export const COMMANDS = { allowed: commandsFor("allow"), denied: commandsFor("deny") };
export const POLICY = JSON.stringify({ permission: { bash: Object.fromEntries(RULES) } }, null, 2);

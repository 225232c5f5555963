// The commands that Gemini asks about although a rule allows them.
import type { JsonObject } from "../../base/json.ts";
import { compile, glob, overlap } from "../../pattern/pattern.ts";
import type { NativeRule } from "../rule-reader.ts";
import { builtIn } from "../rule-targets.ts";

/** A `[[rule]]`, and what it comes to. */
export interface TomlTable {
  fields: JsonObject;
  rules: NativeRule[];
}

const REDIRECTS = ["*>*", "*>>*", "*<*"];
const SUBSTITUTIONS = ["*$(*", "*`*"];

const withOptions = (command: string, options: string): string[] =>
  options.split(" ").map((option) => `${command} *${option}*`);
const DANGEROUS = [
  ...["rm -f *", "sudo rm -f *", "ln -s *", "sudo ln -s *", "rg -z *", "base64 -o *", "git branch ?*"],
  ...withOptions("find", "-exec -ok -delete -fls -fprint"),
  ...withOptions("rg", "--pre --hostname-bin"),
  ...["log", "diff", "show"].flatMap((name) => withOptions(`git ${name}`, "--output --ext-diff --textconv")),
];

const allowedCommands = ({ rules }: TomlTable): string[] =>
  rules.flatMap(({ verdict, session, targets }) =>
    targets.flatMap(({ key, pattern }) => (verdict === "allow" && !session && key === "bash" ? pattern : [])),
  );

const guard = (file: string, what: string, patterns: string[]): NativeRule =>
  builtIn(file, `Gemini still asks about ${what}`, "ask", ["bash"], patterns);

/** This ask can stand before every allow, since no allow lifts a pattern with an operator. */
export function redirectGuard(file: string, tables: TomlTable[]): NativeRule {
  const isGuarded = (table: TomlTable): boolean =>
    allowedCommands(table).length > 0 && (table.fields.allowRedirection ?? table.fields.allow_redirection) !== true;
  return guard(file, "a redirect", tables.some(isGuarded) ? REDIRECTS : []);
}

/** This ask follows the table's allow, and matches only within that allow's stars, so it lifts no other rule's deny. */
export function substitutionGuard(file: string, table: TomlTable): NativeRule {
  const { allowCommandSubstitution, allow_command_substitution } = table.fields;
  const allowed = (allowCommandSubstitution ?? allow_command_substitution) === true ? [] : allowedCommands(table);
  const patterns = allowed.flatMap((pattern) =>
    [...pattern.matchAll(/\*/g)].flatMap(({ index }) =>
      SUBSTITUTIONS.map((inner) => pattern.slice(0, index) + inner + pattern.slice(index + 1)),
    ),
  );
  return guard(file, "a substitution", patterns);
}

export function dangerGuard(file: string, tables: TomlTable[]): NativeRule {
  const allowed = compile(tables.flatMap(allowedCommands).flatMap(glob));
  return guard(
    file,
    "these",
    DANGEROUS.filter((pattern) => overlap(allowed, compile(glob(pattern)))),
  );
}

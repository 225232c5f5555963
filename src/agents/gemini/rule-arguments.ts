// Gemini tries a regular expression anywhere in a call's arguments, as JSON. Our rules see one argument, the subject.
import { lookUp } from "../../base/json.ts";
import type { Verdict } from "../../model/verdict.ts";
import { type Meaning, targetsOf } from "../rule-reader.ts";
import { globsOf } from "./regex-globs.ts";

const SUBJECTS: Record<string, string> = {
  bash: "command",
  read: "file_path",
  edit: "file_path",
  write_file: "file_path",
  edit_file: "file_path",
  list: "dir_path",
  glob: "dir_path",
  grep: "dir_path",
  skill: "name",
};
/** Their other arguments, such as a description, change nothing that a rule would guard. */
const ONE_ARGUMENT = ["bash", "read", "list", "skill"];
const IN_FIELD = /^\*?\0?"?(\w+)": ?"(.*)$/s;
const INEXACT = "wildcards cannot say just what its regular expression does";

/** A quote ends the value, unless a backslash stands before it. A pattern's own quotes would come off, so it has none. */
function valuePattern(glob: string, key: string, verdict: Verdict): string[] {
  const [, value = "", end = ""] = /^((?:[^"\\]|\\.?)*)(".*)?$/s.exec(glob) ?? [];
  const pattern = (end ? value : `${value}*`).replace(/\*+/g, "*");
  if (verdict === "allow") {
    const isPlain = !/[\\'\0]|^ | $|^$/.test(pattern) && /^("\0?)?$/.test(end);
    // Ours would match the command without its last space too.
    return isPlain ? [pattern.replace(/(?<=[*?].*) \*$/s, " ?*")] : [];
  }
  const unquoted = pattern.replace(/(\\.?|['\0*])+|^ | $|^$/gs, "*");
  // A relative path is judged without the folders above the workspace, which the agent may have written.
  return [key === "bash" ? unquoted : unquoted.replace(/^\*\//, "**/")];
}

export function argumentsMatching(expression: string, key: string, verdict: Verdict): Meaning {
  const { wide, narrow } = globsOf(expression);
  if (narrow.some((glob) => /^\*?$/.test(glob))) return { targets: targetsOf([key]) };
  const subject = lookUp(SUBJECTS, key);
  const patterns: string[] = [];
  let isExact = wide.join() === narrow.join();
  let isUnseen = false;
  for (const glob of verdict === "allow" ? narrow : wide) {
    const [, field, value = `*${glob}`] = IN_FIELD.exec(glob) ?? [];
    const isOnSubject = subject !== undefined && (field === undefined ? !/":/.test(glob) : field === subject);
    const found = isOnSubject ? valuePattern(value, key, verdict) : [];
    patterns.push(...found);
    isExact &&= field !== undefined && found.length > 0 && !/[\\']/.test(value);
    isUnseen ||= !isOnSubject || (field === undefined && !ONE_ARGUMENT.includes(key));
  }
  const targets = targetsOf([key], patterns);
  if (isUnseen && (verdict !== "allow" || patterns.length === 0))
    return { targets: targetsOf([key]), condition: "for some arguments other than the command or the path" };
  return { targets, inexact: isExact ? undefined : INEXACT };
}

export function commandsMatching(expression: string, verdict: Verdict): Meaning {
  const endsAtWord = expression.endsWith("\\b") && !expression.endsWith("\\\\b");
  const whole = endsAtWord ? `(?:${expression.slice(0, -2)})\\b` : `(?:${expression})`;
  return argumentsMatching(`"command":"${whole}`, "bash", verdict);
}

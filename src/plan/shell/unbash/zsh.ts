// Agents run commands in the login shell, which on a Mac is zsh. These are the places where it reads text otherwise.
import type * as Unbash from "unbash";
import { shorten } from "../../../base/text.ts";
import type { ShellNode } from "../tree.ts";

/** `$=x` splits, `$~x` globs, and so on. To bash they are plain text. */
const FLAGGED_VARIABLE = /(?<!\\)(\\\\)*\$([=~^]|[+#]+[A-Za-z_@*{])/;
/** bash keeps it, and zsh drops it. */
const LAST_BACKSLASH = /(?<!\\)(\\\\)*\\$/;

/** `$x[y]` is a subscript, and so arithmetic. */
function hasSubscript(parts: readonly Unbash.SyntaxNode[] = []): boolean {
  const textAt = (index: number): string => {
    const part = parts[index];
    return part && "text" in part && typeof part.text === "string" ? part.text : "";
  };
  return parts.some(
    ({ type }, index) =>
      type === "SimpleExpansion" &&
      (textAt(index + 1).startsWith("[") || (textAt(index) === "$#" && /^\w/.test(textAt(index + 1)))),
  );
}

function differs(node: Unbash.SyntaxNode): string | false {
  switch (node.type) {
    // `*(e:command:)` runs the command.
    case "ExtendedGlob":
      return node.text;
    case "Literal":
      return FLAGGED_VARIABLE.test(node.text) && node.text;
    case "DoubleQuoted":
      return hasSubscript(node.parts) && node.text;
    case "Word":
      // `=git` is the path of git.
      return (
        (/^=[A-Za-z_./\\"'$]/.test(node.text) ||
          LAST_BACKSLASH.test(node.text) ||
          (node.parts ? hasSubscript(node.parts) : FLAGGED_VARIABLE.test(node.text))) &&
        node.text
      );
    // `x=()git` ends the assignment, and runs git.
    case "Assignment":
      return node.value.type === "Word" && node.value.text.startsWith("(") && node.text;
    case "ParameterExpansion":
      return /^\$\{[=~^+($"]|^\$\{\w+::=/.test(node.text) && node.text;
    case "Redirect": {
      // `>! file` writes the file, `>=(git)` runs git, and `<1-9>` is a glob.
      const target = node.target?.text ?? "";
      return (/^[!=]/.test(target) || (node.operator === "<" && /^\d*-\d*$/.test(target))) && node.operator + target;
    }
    default:
      return false;
  }
}

export function zshDoubts(node: Unbash.SyntaxNode): ShellNode[] {
  const text = differs(node);
  return text
    ? [
        {
          type: "doubt",
          why: `zsh reads ${shorten(text, 40)} otherwise than bash, and may run more; quote it or write it out`,
        },
      ]
    : [];
}

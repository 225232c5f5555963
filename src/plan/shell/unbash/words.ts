import type * as Unbash from "unbash";
import { HOLE, literalWord, OPAQUE, type Piece, type Word } from "../../../programs/_words.ts";

const NUMBER_PARAMETERS = new Set(["?", "#", "$", "!"]);
const PATH_PARAMETERS: Record<string, string> = { $HOME: "~", "${HOME}": "~", $PWD: ".", "${PWD}": "." };

function withoutTabs(document: Unbash.HereDoc, text: string): string {
  return document.operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}

/** The text of `$(cat <<'EOF' … EOF)`, which is how agents quote a commit message. */
export function catLiteral(part: Unbash.CommandExpansionPart): string | undefined {
  if (!/^\$\(\s*cat\s*<</.test(part.text)) return undefined;
  const [statement, second] = part.script?.commands ?? [];
  const command = statement?.command;
  if (second || part.script?.errors?.length || statement?.background || command?.type !== "Command") return undefined;
  const [document] = command.suffix;
  if (command.name?.text !== "cat" || command.prefix.length > 0 || command.suffix.length !== 1) return undefined;
  if (document?.type !== "HereDoc" || !document.delimiter?.quoted || !document.closing || document.descriptor)
    return undefined;
  const lines = withoutTabs(document, document.body.text).split("\n");
  return lines.slice(0, lines.findLastIndex(Boolean) + 1).join("\n");
}

function sourcesOf(part: Unbash.WordPart): string[] {
  if (part.type === "ArithmeticExpansion" || part.type === "Glob" || part.type === "ProcessSubstitution") return [];
  if (part.type === "BraceExpansion" && /^\{\d+\.\.\d+\}$/.test(part.text)) return [];
  if (part.type === "ParameterExpansion" && part.prefix === "#") return [];
  const name = /^\$\{?([A-Za-z_]\w*|[?#$!])\}?$/.exec(part.text)?.[1];
  if (name === undefined || name === "_") return [OPAQUE];
  return NUMBER_PARAMETERS.has(name) ? [] : [name];
}

function pieceOf({ type, text }: Unbash.WordPart, isQuoted: boolean): Piece {
  const name = /^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})$/.exec(text);
  if (name) return { type: "variable", text, name: name[1] ?? name[2] ?? "", isQuoted };
  // In an assignment, neither a glob nor braces are expanded.
  if (isQuoted) return { type: "other", text };
  return { type: type === "Glob" ? "glob" : type === "BraceExpansion" ? "braces" : "other", text };
}

/** Adds a part to the word that is being built. */
function append(word: Word, part: Unbash.WordPart, quoted: boolean): void {
  if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
    for (const child of part.parts) append(word, child, true);
    return;
  }
  const isText = part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted";
  const text = isText ? part.value : part.type === "CommandExpansion" ? catLiteral(part) : undefined;
  // Unquoted, even a literal substitution is split and globbed.
  if (text !== undefined && (isText || quoted || /^[^\s*?[]+$/.test(text))) {
    word.pieces?.push({ type: "text", text });
    word.text += text;
    word.template += text;
    word.path += text;
    return;
  }
  const isStar = part.type === "Glob" && part.kind === "star";
  const isPattern = part.type === "Glob" || part.type === "ExtendedGlob" || part.type === "ProcessSubstitution";
  word.pieces ??= word.text === "" ? [] : [{ type: "text", text: word.text }];
  word.pieces.push(pieceOf(part, quoted));
  word.path += isStar ? "" : (word.text === "" && PATH_PARAMETERS[part.text]) || part.text;
  word.text += part.text;
  word.template += HOLE;
  word.computed = true;
  word.splits ||= quoted ? /^\$\{?@|\[@\]/.test(part.text) : !isPattern;
  word.sources = word.sources.length > 8 ? [OPAQUE] : [...word.sources, ...sourcesOf(part)];
}

function wordOfParts(parts: readonly Unbash.WordPart[], quoted: boolean): Word {
  const word = literalWord("");
  for (const part of parts) append(word, part, quoted);
  return word;
}

/** `quoted` is for places where bash neither splits nor globs, such as an assignment's value. */
export function toWord(node: Unbash.Word, quoted = false): Word {
  const word = node.parts ? wordOfParts(node.parts, quoted) : literalWord(node.value);
  if (!word.text.startsWith("~") || /^~(\/|$)/.test(node.text)) return word;
  // Quoted, a tilde is a file's name. Before anything but a slash, it is another user's home or an earlier directory.
  if (!node.text.startsWith("~")) return { ...word, path: `./${word.path}` };
  return { ...word, template: word.template.replace(/^[^/]*/, HOLE), computed: true, pieces: undefined };
}

export function assignmentWord(node: Unbash.Assignment): Word {
  const name = `${node.name}${node.index ? `[${node.index.text}]` : ""}${node.append ? "+=" : "="}`;
  if (node.value.type === "ArrayValue") {
    return { ...literalWord(node.text), template: name + HOLE, computed: true, sources: [OPAQUE] };
  }
  const value = toWord(node.value, true);
  return {
    ...value,
    text: name + value.text,
    template: name + value.template,
    path: name + value.path,
    pieces: undefined,
  };
}

export function hereDocumentWord(document: Unbash.HereDoc): Word {
  const { text, parts } = document.body;
  const unescaped = document.delimiter?.quoted ? text : text.replace(/\\([$`\\])|\\\n/g, "$1");
  const word = parts ? wordOfParts(parts, true) : literalWord(unescaped);
  return { ...word, text: withoutTabs(document, word.text), template: withoutTabs(document, word.template) };
}

export function isNumber(node: Unbash.Word): boolean {
  return (
    /^(-?\d+|\{\d+\.\.\d+\}|\$[?#$!])$/.test(node.text) ||
    (node.parts?.length === 1 && node.parts[0]?.type === "ArithmeticExpansion")
  );
}

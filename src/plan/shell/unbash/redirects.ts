import type * as Unbash from "unbash";
import type { Redirect } from "../tree.ts";
import { hereDocumentWord, toWord } from "./words.ts";

export function toRedirects(node: Unbash.Redirection): Redirect[] {
  const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
  const isStdin = node.descriptor ? descriptor === 0 : node.operator.startsWith("<");
  if (node.type === "HereDoc") return [{ type: "text", body: hereDocumentWord(node), isStdin }];
  if (!node.target) return [];
  if (node.type === "HereString") return [{ type: "text", body: toWord(node.target, true), isStdin }];

  const target = toWord(node.target);
  const [part, second] = node.target.parts ?? [];
  const duplicates = node.operator.endsWith("&") && /^(\d+-?|-)$/.test(target.text);
  if (duplicates || (part?.type === "ProcessSubstitution" && !second)) return [{ type: "stream", isStdin }];
  const read: Redirect = { type: "read", target, isStdin };
  const write: Redirect = { type: "write", target, isStdin };
  // A file opened for reading as standard output can be written through /dev/stdout.
  if (node.operator === "<>" || (node.operator === "<" && (descriptor === 1 || descriptor === 2))) return [read, write];
  return [node.operator.startsWith("<") ? read : write];
}

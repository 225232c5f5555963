import { canonicalJson } from "../base/json.ts";
import { detailsOf } from "../calls/identity.ts";
import { type Call, categoryOf, type Operation } from "../model/call.ts";
import { EDGE, plain } from "../pattern/alphabet.ts";

function targetOf(operation: Operation, pathText: (path: string) => string): string {
  if (operation.type === "path") return `${operation.category} ${operation.effect} ${pathText(operation.path.trim())}`;
  if (operation.type === "command") return plain(`${operation.doubt ? "typed" : "bash"} ${operation.script.trim()}`);
  if (operation.type === "url") return plain(`web_fetch ${operation.url}`);
  return plain("subject" in operation ? `${categoryOf(operation)} ${operation.subject}` : operation.category);
}

/** What a call does and its other arguments, as a list that is the same however an agent spells the call. */
export function identityItems(call: Call, pathText: (path: string) => string): string[] {
  const targets = call.operations
    .filter(({ type }) => type !== "escalation")
    .map((operation) => targetOf(operation, pathText));
  const details = Object.entries(detailsOf(call)).map((detail) => plain(canonicalJson(detail)));
  return [...new Set(targets), ...details.sort()].map((item) => EDGE + item + EDGE);
}

// The `data` of a Kubernetes Secret, whose keys can have any names.
import type { Span } from "../../base/json-text.ts";
import { isEncodedText } from "../base64.ts";
import { isInert } from "../values.ts";
import { leadOf, matchAt, report, type SecretForm, skip, spansWithin, textOf } from "./form.ts";
import { linesBeneath } from "./literals.ts";

const YAML_START = /data:[ \t]{0,8}\r?\n/iy;
const JSON_START = /data": ?\{/iy;
const JSON_MEMBERS = /(?:\s{0,80}"[\w.-]{1,253}": ?"(?:[^"\\]|\\.){0,16384}",?){1,1000}/y;
const JSON_VALUE = /": ?"((?:[^"\\]|\\.)+)"/dg;
/** A member's value, or a whole line of a block. */
const YAML_VALUE = /^(?:[\w.-]+:(?: +|$))?["']?(.*?)["']?$/dg;
const KIND = /\bkind"?: ?"?(\w+)/g;
const DOCUMENT_START = /\n---|- apiVersion/;
const NEARBY = 2000;

/** Its `kind` comes before its data as people write it, and after it as `kubectl` does. */
function isOfSecret(text: string, { start, end }: Span): boolean {
  const before =
    text
      .slice(Math.max(0, start - NEARBY), start)
      .split(DOCUMENT_START)
      .at(-1) ?? "";
  const [after = ""] = text.slice(end, end + 200).split(DOCUMENT_START);
  const kinds = [[...before.matchAll(KIND)].at(-1), [...after.matchAll(KIND)][0]];
  return kinds.some((kind) => kind?.[1] === "Secret");
}

function valuesAt(text: string, at: number): Span[] {
  const members = skip(JSON_START, text, at);
  if (members > at) return spansWithin(JSON_VALUE, text, { start: members, end: skip(JSON_MEMBERS, text, members) });
  if (!matchAt(YAML_START, text, at)) return [];
  const column = leadOf(text, at).replace(/string$/, "").length;
  return linesBeneath(text, at, column).flatMap((line) => spansWithin(YAML_VALUE, text, line));
}

export const secretData: SecretForm = {
  words: 'data: data": data\\":',
  read(scan, at) {
    const { text } = scan;
    const isOwnWord = !/\w/.test(text.charAt(at - 1)) || text.startsWith("stringData", at - 6);
    if (!isOwnWord || at < scan.searchedTo) return;
    const values = valuesAt(text, at);
    const last = values.at(-1);
    if (!last) return;
    const isSecret = isOfSecret(text, { start: at, end: last.end });
    const secrets = values.filter((span) =>
      isSecret ? !isInert(textOf(text, span)) : isEncodedText(textOf(text, span)),
    );
    if (isSecret) report(scan, secrets, "likely", true);
    else for (const span of secrets) scan.found.push({ ...span, secrecy: "likely" });
    scan.searchedTo = last.end;
  },
};

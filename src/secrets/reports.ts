// Masks a finished report. Each of its texts is masked alone, so that the markup between them stays whole.
import { scanTokens } from "../base/json-text.ts";
import { printable } from "../base/text.ts";
import { applyReplacements, type Masker, type Replacement } from "./masker.ts";

const COLOUR = new RegExp(`(${String.fromCharCode(0x1b)}\\[[\\d;]*m)`);
/** Quotes included. Skipping shorter ones, such as our own field names, saves time. */
const SHORTEST = { value: 7, key: 16 };

function maskJson(json: string, masker: Masker): string {
  const replacements: Replacement[] = [];
  scanTokens(json, (_token, start, end) => {
    if (end - start < SHORTEST[json[end] === ":" ? "key" : "value"]) return;
    if (!masker.mayHoldSecret(json.slice(start, end))) return;
    const text = JSON.parse(json.slice(start, end)) as string;
    const masked = masker.text(text);
    if (masked !== text) replacements.push({ start, end, placeholder: printable(JSON.stringify(masked)) });
  });
  return applyReplacements(json, replacements);
}

function maskXml(xml: string, masker: Masker): string {
  return xml.replace(/[^<>"]+/g, (escaped) => {
    const text = escaped.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)));
    return masker.text(text).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
  });
}

/** A report may come in pieces, as long as none ends inside a string. */
export function maskReport(piece: string, format: string | undefined, masker: Masker): string {
  if (format === "json") return maskJson(piece, masker);
  if (format === "junit") return maskXml(piece, masker);
  return piece
    .split(COLOUR)
    .map((text, index) => (index % 2 === 0 ? masker.text(text) : text))
    .join("");
}

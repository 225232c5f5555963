// Edits Codex's TOML in its text, so that every comment and every other line stays as it is.
import { InputError, skipping } from "../../base/errors.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { inlineToml, parseToml } from "../../base/toml.ts";
import type { Handler } from "../hook-settings.ts";
import { trustKey } from "./trust.ts";

const MARK = " # acp-fx";

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
const isHeader = (line: string): boolean => /^\s*\[.*\]\s*(#.*)?\s*$/.test(line);
const tryToml = (text: string): JsonObject | undefined =>
  skipping(
    () => parseToml(text, ""),
    () => {},
  );
const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

export const statesIn = (config: JsonObject | undefined): JsonObject => asObject(asObject(config?.hooks).state);

function withTable(text: string, lines: string[]): string {
  const newline = newlineOf(text);
  const gap = text === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  return text + gap + lines.join(newline) + newline;
}

/** The blank line that `withTable` put before a table goes with it. */
const withoutLines = (lines: string[], isOurs: boolean[]): string =>
  lines
    .filter((line, at) => !isOurs[at] && !(line.trim() === "" && isOurs[at + 1] && isHeader(lines[at + 1] ?? "")))
    .join("");

function firstValid(file: string, candidates: string[]): string {
  const valid = candidates.find(tryToml);
  if (valid !== undefined) return valid;
  throw new InputError(
    `${file}: its hooks or features are written inline, where nothing can be added. Write them as [tables].`,
  );
}

/** The parser says what each line sets, so the key may be written in any way. */
function withoutTrust(text: string, key: string): string {
  const lines = linesOf(text);
  let header = "";
  const isOurs = lines.map((line) => {
    if (isHeader(line)) header = line;
    const alone = line === header ? line : header + line;
    if (!alone.includes(":pre_tool_use:") || /^\s*(#|$)/.test(line)) return false;
    return Object.keys(statesIn(tryToml(alone))).join() === key;
  });
  const rest = withoutLines(lines, isOurs);
  return tryToml(rest) ? rest : text;
}

export function withTrust(text: string, file: string, key: string, hash: string): string {
  const state = asObject(statesIn(parseToml(text, file))[key]);
  if (state.trusted_hash === hash && state.enabled !== false) return text;
  const table = [`[hooks.state.${inlineToml(key)}]`, `trusted_hash = "${hash}"`];
  return firstValid(file, [withTable(withoutTrust(text, key), table)]);
}

/** Trust goes by a hook's place, so the user's hooks that have moved would otherwise be skipped in silence. */
export function withTrustMoved(text: string, source: string, before: Handler[], after: Handler[]): string {
  const keyOf = ({ group, index }: Handler): string => trustKey(source, group, index);
  const [from = [], to = []] = [before, after].map((all) => all.filter(({ argv }) => !argv).map(keyOf));
  const stays = new Set(after.filter(({ argv }) => argv).map(keyOf));
  const left = before.filter(({ argv }) => argv).map(keyOf);
  let moved = left.filter((key) => !stays.has(key)).reduce(withoutTrust, text);
  for (const [at, key] of from.entries()) {
    const next = to[at] ?? key;
    if (next === key) continue;
    moved = withoutTrust(moved, next)
      .replaceAll(inlineToml(key), () => inlineToml(next))
      .replaceAll(`'${key}'`, () => `'${next}'`);
  }
  return moved;
}

/** Takes out the lines that `withManagedHook` marked, but for a header under which someone has written since. */
export function withoutMarkedLines(text: string): string {
  const lines = linesOf(text);
  const isMarked = (line: string): boolean => line.trimEnd().endsWith(MARK) && !line.trimStart().startsWith("#");
  const hasOthers = (at: number): boolean => {
    const next = lines.slice(at + 1).find((line) => isHeader(line) || !(isMarked(line) || /^\s*(#|$)/.test(line)));
    return next !== undefined && !isHeader(next);
  };
  return withoutLines(
    lines,
    lines.map((line, at) => isMarked(line) && !(line.startsWith("[features]") && hasOthers(at))),
  );
}

function withHooksOn(text: string, file: string): string {
  const { hooks, codex_hooks: older } = asObject(parseToml(text, file).features);
  if (hooks === false || older === false)
    throw new InputError(`${file}: its features turn every hook off. Remove that line, and try again.`);
  if (hooks === true) return text;
  const [line, newline] = [`hooks = true${MARK}`, newlineOf(text)];
  const beneathHeader = text.replace(/^\s*\[\s*"?features"?\s*\][^\r\n]*/m, (header) => header + newline + line);
  const elsewhere = [withTable(text, [`[features]${MARK}`, line]), `features.${line}${newline}${text}`];
  return firstValid(file, beneathHeader === text ? elsewhere : [beneathHeader]);
}

/** Without `features.hooks`, a project could turn even this hook off. */
export function withManagedHook(text: string, file: string, handler: JsonObject): string {
  const fields = Object.entries(handler).map(([key, value]) => `${key} = ${inlineToml(value)}`);
  const table = ["[[hooks.PreToolUse]]", "[[hooks.PreToolUse.hooks]]", ...fields].map((line) => line + MARK);
  return firstValid(file, [withTable(withHooksOn(withoutMarkedLines(text), file), table)]);
}

// Gemini sends no arguments. These recover them from a call's title and notes, or give nothing if they cannot be sure.
import { isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { textsIn } from "../../calls/content.ts";
import { urlsIn } from "../../calls/generic.ts";
import type { ToolCall } from "../../model/call.ts";

export const DIRECTORY_NOTE = /^\[(?:current working directory|in) (.*?)\](?= \(| \[|$)/s;
const DIRECT_FETCH = /^Fetching content from: (\S+)$/;
const PROMPTED_FETCH = /^Processing URLs and instructions from prompt: "(.*)"$/s;
const SHOWN_OF_PROMPT = 100;
const SEARCH = /^'(.*)'(?: in ([^\s']+))?(?: within ([^'{}]+))?$/s;

/** A long path loses its middle. */
const isWhole = (path: string): boolean => !path.includes("...");

export function commandArguments({ title, content }: ToolCall): JsonObject {
  return {
    command: title,
    cwd: textsIn(content)
      .map((note) => DIRECTORY_NOTE.exec(note)?.[1])
      .find(Boolean),
  };
}

export function fetchArguments({ title = "" }: ToolCall): JsonObject {
  const url = DIRECT_FETCH.exec(title)?.[1];
  if (url) return { url };
  const prompt = PROMPTED_FETCH.exec(title)?.[1] ?? "";
  if (prompt.length >= SHOWN_OF_PROMPT && /(\.\.\.|…)$/.test(prompt)) return {};
  return { urls: urlsInPrompt(prompt) };
}

export function urlsInPrompt(prompt: string): string[] {
  // Gemini takes each whole word for a URL, so what precedes an `@` in one is no host.
  const withUser = prompt.split(/\s+/).filter((word) => word.includes("@") && word.includes("://"));
  return [...new Set([...urlsIn(prompt), ...withUser])];
}

export function searchArguments({ title = "" }: ToolCall): JsonObject {
  const [, pattern, include, path = "."] = SEARCH.exec(title) ?? [];
  const isAmbiguous = pattern === undefined || /' (in|within) /.test(pattern);
  return isAmbiguous || !isWhole(path) ? {} : { pattern, include, path };
}

export const folderArguments = ({ title = "" }: ToolCall): JsonObject => ({ path: isWhole(title) ? title : "" });

export const skillArguments = ({ title = "" }: ToolCall): JsonObject => ({ name: /^"([^"]+)": /.exec(title)?.[1] });

export const webSearchArguments = ({ title = "" }: ToolCall): JsonObject => ({
  query: /^Searching the web for: "(.*)"$/s.exec(title)?.[1] ?? title,
});

/** From `key: value, key: [value, value]`. Nothing is quoted there, so this is only the likeliest reading. */
function listedArguments(list: string): JsonObject {
  const entries = Array.from(list.matchAll(/(?:^|, )([\w-]+): (.*?)(?=, [\w-]+: |$)/gs), ([, key, value = ""]) => [
    key,
    /^[[(].*[\])]$/s.test(value) ? value.split(/[[\]()]|, |\w+: /).filter(Boolean) : value,
  ]);
  return Object.fromEntries(entries);
}

/** The title is the tool's label, or `tool(key: value, …)`, or else its `command` argument, with the others in a note. */
export function mcpArguments(
  { title = "", content }: ToolCall,
  server: string,
  tool: string,
): { input: JsonObject; isWhole?: boolean; isTitleCommand?: boolean } {
  const notes = textsIn(content);
  const beside = listedArguments(/^\[(.*)\]/s.exec(notes[0] ?? "")?.[1] ?? "");
  if (title === tool || title === `${tool} (${server} MCP Server)`) {
    const whole = notes.map(tryParseJson).find(isObject);
    return { input: whole ?? beside, isWhole: whole !== undefined };
  }
  const listed = title.startsWith(`${tool}(`) && title.endsWith(")") ? title.slice(tool.length + 1, -1) : undefined;
  // A command can be made to look like such a list, but would then have to hold shell syntax to run anything.
  const isCommand = listed === undefined || (/[;&|`\n]|\$\(/.test(listed) && /\)./s.test(listed));
  if (isCommand) return { input: { ...beside, command: title }, isTitleCommand: true };
  return { input: { ...beside, ...listedArguments(listed) } };
}

import { asArray, asObject, asString } from "../../base/json.ts";
import { readGenericCall, urlsIn } from "../../calls/generic.ts";
import type { ToolCall } from "../../model/call.ts";
import { type Dialect, READ_CATEGORIES } from "../dialect.ts";

const DIRECTORY_NOTE = /^\[(?:current working directory|in) (.*?)\](?= \(| \[|$)/s;
const WHOLE_PROMPT = /^Processing URLs and instructions from prompt: "(.*)(?<!\.\.\.|…)"$/s;

/** Gemini sends no arguments: the command is the whole title, and a fetch's URLs are in a quoted prompt. */
function inputFromText({ kind, title = "", content }: ToolCall): unknown {
  if (kind === "fetch") return { urls: urlsIn(WHOLE_PROMPT.exec(title)?.[1] ?? "") };
  if (kind !== "execute") return undefined;
  const notes = asArray(content).map((item) => asString(asObject(asObject(item).content).text) ?? "");
  return { command: title, cwd: notes.map((note) => DIRECTORY_NOTE.exec(note)?.[1]).find(Boolean) };
}

export const gemini: Dialect = {
  id: "gemini",
  name: "Gemini CLI",
  recognises: /^gemini-cli$/,
  readCall: (toolCall) => readGenericCall({ ...toolCall, rawInput: toolCall.rawInput ?? inputFromText(toolCall) }),
  askingModes: ["default", "plan"],
  blindSpots: [
    {
      categories: READ_CATEGORIES,
      mend: 'give its read tools and its shell the decision "ask_user" in ~/.gemini/policies, since it also runs read-only commands unasked',
    },
  ],
  callsOnly: {
    text: (text) => DIRECTORY_NOTE.exec(text)?.[0],
    // It quotes the changed text there.
    editTitle: (title) => title.replace(/: .* => .*/s, ""),
  },
};

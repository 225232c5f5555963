import { importPolicy } from "../../src/authoring/import/import.ts";
import { readSource } from "../../src/authoring/import/sources.ts";
import { parsePolicyFile } from "../../src/policy/parse.ts";
import { importText, noteText } from "../../src/report/policy-import.ts";
import { SHOP, verdictOf } from "./index.ts";

const MACHINE = { home: SHOP.home, cwd: SHOP.workspace, environment: {} };
const NAMING = { file: (path) => path, mask: (text) => text };

/** Imports files, given by name, and loads what would be printed. Anything but text is taken as JSON. */
export function imported(files, options = {}) {
  const sources = Object.entries(files).map(([file, content]) =>
    readSource(file, typeof content === "string" ? content : JSON.stringify(content, null, 2), MACHINE),
  );
  const result = importPolicy(sources, { home: SHOP.home, ...options });
  const text = importText(result, NAMING);
  const policy = { layers: [parsePolicyFile(text, "rules.json")] };
  return {
    text,
    policy,
    notes: result.notes.map((note) => noteText(note, NAMING)),
    /** A call is a command, or `category: subject`. */
    verdict(call, place = SHOP) {
      const [, category = "bash", subject = call] = /^(\w+): (.*)$/s.exec(call) ?? [];
      return verdictOf(policy, subject, category, place);
    },
  };
}

/** The verdicts that the calls of `expected` get, in the same shape. */
export const verdictsFor = ({ verdict }, expected) =>
  Object.fromEntries(Object.keys(expected).map((call) => [call, verdict(call)]));

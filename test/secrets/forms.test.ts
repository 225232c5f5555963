import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeText, encodeText } from "../../src/base/bytes.ts";
import { createRecordMasker } from "../../src/recording/mask-records.ts";
import { looksGenerated } from "../../src/secrets/generated.ts";
import { createKnownValues } from "../../src/secrets/known.ts";
import { createMasker } from "../../src/secrets/masker.ts";
import { createWordSearch } from "../../src/secrets/word-search.ts";
import { asking, chunk, fixture, jsonLines, output, read, rpc, runs, update } from "../support/index.ts";
import { sourceFiles } from "../support/sources.ts";
import { FORMS, FORMS_IN_OUTPUT } from "./forms.ts";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const BASE62 = `${LETTERS}${LETTERS.toUpperCase()}0123456789`;
let seed = 1;
function drawn(length, alphabet = BASE62) {
  return Array.from({ length }, () => {
    seed = (seed * 48271) % 2147483647;
    return alphabet[seed % alphabet.length];
  }).join("");
}

/** The form's text, and the stretches of its secrets that must not be left. */
function filledIn(form) {
  const marked = form
    .replace(/«[^»]*»|§+/g, (one) => (one[0] === "«" ? one : `«${one}»`))
    .replace(/§/g, () => drawn(24));
  const pieces = [...marked.matchAll(/«([^»]*)»/g)].flatMap(([, secret]) => secret.match(/[A-Za-z\d]{4,}/g));
  return { text: marked.replace(/[«»]/g, ""), pieces };
}

function recorded(message) {
  const frame = { type: "frame", t: 0, from: "agent", raw: encodeText(JSON.stringify(message)) };
  return JSON.stringify(JSON.parse(decodeText(createRecordMasker(createMasker())([frame])[0].raw)));
}

const AS_OUTPUT = {
  "a result": (text) => recorded(output(text, "completed")),
  "streamed output": (text) => recorded(output(text)),
  "a message": (text) => recorded(chunk(text)),
  "raw output": (text) => recorded(update({ sessionUpdate: "tool_call_update", rawOutput: { stdout: text } })),
  "a file that the editor read": (text) => recorded(rpc({ id: 1, result: { content: text } })),
  "JSON within a result": (text) => recorded(output(JSON.stringify({ output: `${text}\n` }), "completed")),
};
const ANYWHERE = { ...AS_OUTPUT, "a command": (text) => recorded(asking(1, `cat <<'EOF'\n${text}\nEOF`)) };

function leaks({ text, pieces }, places) {
  return Object.entries(places).flatMap(([place, record]) => {
    const masked = record(text);
    return pieces.some((piece) => masked.includes(piece)) ? `${JSON.stringify(text)} in ${place}` : [];
  });
}

describe("no piece of a secret is recorded", () => {
  test.each(Object.entries(FORMS))("in %s", (_kind, forms) => {
    expect(forms.flatMap((form) => leaks(filledIn(form), ANYWHERE))).toEqual([]);
  });

  test("where only output can be read to the end of its line", () => {
    expect(FORMS_IN_OUTPUT.flatMap((form) => leaks(filledIn(form), AS_OUTPUT))).toEqual([]);
  });

  test("in the sample of configuration files", () => {
    const samples = jsonLines(read(fixture("secrets/in-files.jsonl")));
    expect(samples.flatMap(({ text, secret }) => leaks({ text, pieces: [secret] }, ANYWHERE))).toEqual([]);
  });

  test("in a cloud tool's result that is part of the frame", () => {
    const rawOutput = { Parameter: { Type: "SecureString", Value: drawn(20) } };
    expect(recorded(update({ sessionUpdate: "tool_call_update", rawOutput }))).toContain('"Value":"MASKED_SECRET_1"');
  });

  test("in the query of a server's address, under any name", () => {
    const secret = drawn(20);
    const mcpServers = [{ type: "http", name: "m", url: `https://m.example/x?k=${secret}`, headers: [] }];
    expect(recorded(rpc({ id: 1, method: "session/new", params: { mcpServers } }))).toContain("x?k=MASKED_SECRET_1");
  });
});

test("fewer than 1 line in 10,000 of real source code is touched", () => {
  const texts = sourceFiles().map((file) => read(file));
  const lines = texts.reduce((sum, text) => sum + text.split("\n").length, 0);
  const touched = texts.flatMap(
    (text) =>
      createMasker()
        .output(text)
        .match(/MASKED_SECRET_.*/g) ?? [],
  );
  expect(lines).toBeGreaterThan(500_000);
  expect(touched.length / lines).toBeLessThan(1 / 10_000);
});

test("a cloud tool's ids and settings stay", () => {
  const tags = [
    { Key: "Name", Value: "web-1" },
    { Key: "image", Value: "ami-0f9c2a7b41d85e36c0a1" },
    { name: "API_TOKEN", valueFrom: "elsewhere" },
    { name: "region", value: "eu-west-1", primaryKey: "customer_id" },
  ];
  expect(createMasker().output(JSON.stringify(tags))).toBe(JSON.stringify(tags));
});

test("what was drawn at random is told from a name", () => {
  for (const alphabet of [BASE62, "0123456789abcdef", `${LETTERS}0123456789`]) {
    const missed = Array.from({ length: 2000 }, () => drawn(20, alphabet)).filter((value) => !looksGenerated(value));
    expect(missed.length).toBeLessThanOrEqual(4);
  }
  const names = "user-profile production-eu1 utf8Decoder Ed25519PrivateKey sha256sum release20240131 SHOP-12345678";
  expect(names.split(" ").filter(looksGenerated)).toEqual([]);
});

describe("the quick searches find what a plain one does", () => {
  const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."abAB_š"), minLength, maxLength });

  test("words", () => {
    const word = fc.string({ unit: fc.constantFrom(..."ab_"), minLength: 3, maxLength: 5 });
    const property = fc.property(fc.uniqueArray(word), textOf(0, 60), (words, text) => {
      const plain = text.replaceAll("š", "a").toLowerCase();
      const expected = [...plain].flatMap((_, at) =>
        words.filter((one) => plain.startsWith(one, at)).map((word) => ({ at, word })),
      );
      expect(createWordSearch(words)(text)).toEqual(expected);
    });
    fc.assert(property, runs(300));
  });

  test("known values", () => {
    const property = fc.property(
      fc.array(textOf(7, 9), { minLength: 1 }),
      fc.array(fc.oneof(fc.nat(), textOf(0, 5))),
      (values, parts) => {
        const text = parts.map((part) => (typeof part === "number" ? values[part % values.length] : part)).join("");
        const known = createKnownValues();
        for (const value of values) known.add(value);
        const longestFirst = new RegExp(values.toSorted((a, b) => b.length - a.length).join("|"), "g");
        expect(known.sightings(text).map(({ start, end }) => text.slice(start, end))).toEqual(
          text.match(longestFirst) ?? [],
        );
      },
    );
    fc.assert(property, runs(300));
  });
});

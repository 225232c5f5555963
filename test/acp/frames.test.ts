import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_FRAME_BYTES } from "../../src/acp/frames.ts";
import { parseFrame, parseMessages } from "../../src/acp/messages.ts";
import { findShape, shapeOf } from "../../src/acp/streamed.ts";
import { encodeText, toBuffer } from "../../src/base/bytes.ts";
import { childrenOf } from "../../src/base/json-text.ts";
import { createLineSplitter, LineTooLongError } from "../../src/base/lines.ts";
import { chunk, runs } from "../support/index.ts";

test("bytes in chunks of any size come out as the same lines", () => {
  const bytes = fc.array(fc.constantFrom(0x0a, 0x0d, 0x41, 0xe2, 0x80, 0xa8, 0xff, 0)).map((list) => Buffer.from(list));
  const property = fc.property(fc.array(bytes), (chunks) => {
    const splitter = createLineSplitter(MAX_FRAME_BYTES);
    const lines = [];
    for (const piece of chunks) splitter.push(piece, (line) => lines.push(line));
    expect(lines.some((line) => line.includes("\n"))).toBe(false);
    expect(toBuffer([...lines, splitter.end() ?? ""].join("\n"))).toEqual(Buffer.concat(chunks));
  });
  fc.assert(property, runs(500));
});

test("a line may be as long as the limit, and no longer", () => {
  const lines = [];
  const splitter = createLineSplitter(4);
  splitter.push(Buffer.from("abcd\nabc"), (line) => lines.push(line));
  expect(() => splitter.push(Buffer.from("de"), () => {})).toThrow(LineTooLongError);
  expect(lines).toEqual(["abcd"]);
});

test("the text of each member is found, however the JSON is spaced", () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.constantFrom(0, 2), (object, indent) => {
    const text = JSON.stringify(object, null, indent);
    expect(childrenOf(text).map(({ key, start, end }) => [key, JSON.parse(text.slice(start, end))])).toEqual(
      Object.entries(JSON.parse(text)),
    );
  });
  fc.assert(property, runs(500));
});

test("any line at all parses to some list of messages", () => {
  const value = fc.oneof(fc.string(), fc.jsonValue());
  const fields = fc.record({ id: value, method: value, params: value }, { requiredKeys: [] });
  const rpcLike = fc.oneof(fields, fc.array(fields, { maxLength: 3 })).map((one) => JSON.stringify(one));
  const types = new Set();
  const property = fc.property(fc.oneof(rpcLike, fc.json(), fc.string({ unit: "binary" })), (line) => {
    for (const { type, text } of parseMessages(line)) {
      types.add(type);
      expect(line).toContain(text);
    }
  });
  fc.assert(property, runs(2000));
  expect([...types].sort()).toEqual(["notification", "other", "request", "response"]);
});

test("only a frame that differs in its text alone skips parsing", () => {
  const raw = (message) => encodeText(JSON.stringify(message));
  const first = raw(chunk("one"));
  const shapes = [shapeOf(first, parseFrame(first))];
  for (const text of ["", 'a "quote"', "\\", "é"]) expect(findShape(shapes, raw(chunk(text)))).toBeDefined();
  const smuggled = first.replace("one", '"}}},"id":1,"method":"session/request_permission","x":{"y":{"z":{"text":"');
  expect(parseFrame(smuggled)[0].method).toBe("session/request_permission");
  expect(findShape(shapes, smuggled)).toBeUndefined();
  expect(findShape(shapes, raw(chunk("one", "s2")))).toBeUndefined();
});

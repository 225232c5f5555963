import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonPieces, jsonReport } from "../../src/report/json.ts";
import { runs } from "../support/index.ts";

test("a report in pieces is the same text as a whole one", () => {
  const report = fc.record({ absent: fc.constant(undefined), items: fc.array(fc.jsonValue()), last: fc.jsonValue() });
  const property = fc.property(report, (value) => {
    const pieces = [...jsonPieces(value)];
    expect(pieces.join("")).toBe(jsonReport(value));
    expect(pieces.length).toBeGreaterThan(value.items.length);
  });
  fc.assert(property, runs(300));
});

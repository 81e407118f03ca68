import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "../../../src/mcp/stdio/lines.ts";

test("lines come out whole, wherever their bytes are cut", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme" })), fc.integer({ min: 1, max: 20 }), (lines, size) => {
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(""));
      const splitter = new LineSplitter();
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      );
      expect(chunks.flatMap((chunk) => splitter.push(chunk)).map(({ text }) => text)).toEqual(lines);
    }),
  );
});

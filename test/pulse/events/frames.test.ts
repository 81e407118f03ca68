import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../../src/base/secrets.ts";
import { FrameReader } from "../../../src/pulse/events/frames.ts";

test("good events survive any cut of the stream, any line ending, and any bad neighbour", () => {
  const good = fc.record({ kind: fc.constantFrom("a.b", "c"), payload: fc.string({ unit: "grapheme" }) });
  const bad = fc.constantFrom("{", "7", '{"kind":"a/b"}', `{"kind":"big","pad":"${"x".repeat(1_200_000)}"}`);
  const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 900_000 })), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(
      fc.array(fc.oneof(good, bad), { maxLength: 6 }),
      fc.constantFrom("\n", "\r\n"),
      cuts,
      (items, eol, sizes) => {
        let rest = items
          .map((item) => `: comment${eol}data: ${typeof item === "string" ? item : JSON.stringify(item)}${eol}${eol}`)
          .join("");
        const reader = new FrameReader(new Secrets());
        const frames = [...sizes, Infinity].flatMap((size) => {
          const chunk = rest.slice(0, size);
          rest = rest.slice(chunk.length);
          return reader.read(chunk);
        });
        const events = frames.filter((frame) => typeof frame !== "string");
        expect(events.map(({ data }) => data)).toEqual(items.filter((item) => typeof item !== "string"));
        expect(frames).toHaveLength(items.length);
      },
    ),
  );
});

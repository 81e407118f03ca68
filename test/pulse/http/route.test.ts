import fc from "fast-check";
import { expect, test } from "vitest";
import { fillPath } from "../../../src/pulse/http/route.ts";

test("an id is refused, or is one segment of unreserved characters that decodes to itself", () => {
  const ids = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(".", "/", "%2e", "?", "#", "a", "\\", "'") }),
  );
  fc.assert(
    fc.property(ids, (id) => {
      let path: string;
      try {
        path = fillPath("/api/{id}/state", { id });
      } catch (error) {
        expect([error.code, /[./]|^\s*$/.test(id)]).toEqual(["invalid_arguments", true]);
        return;
      }
      const [, segment] = /^\/api\/([\w.~%-]+)\/state$/.exec(new URL(path, "http://pulse.test").pathname);
      expect(decodeURIComponent(segment)).toBe(id);
    }),
  );
});

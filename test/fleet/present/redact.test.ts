import { describe, expect, test } from "vitest";
import {
  about,
  combine,
  freeText,
  ifDisclosed,
  redact,
  shorten,
  toModel,
  unlessMasked,
} from "../../../src/fleet/present/redact.ts";

const withFields = (names, value = "x") => Object.fromEntries(names.map((name) => [name, value]));

describe("masking", () => {
  test.each([
    ["10.0.0.1:8006 is down", "[address] is down"],
    ["10.0.0.1: refused", "[address]: refused"],
    ["via ::ffff:192.168.10.20.", "via [address]."],
    ["fe80::1", "[address]"],
    ["2001:db8:0:0:0:0:2:1:8006", "[address]"],
    ["2001:db8::1: refused", "[address] refused"],
    ["std::vector and xa::b", "std::vector and xa::b"],
    ["nic 0a:1B:2c:3d:4e:5f and 0a-1b-2c-3d-4e-5f", "nic [address] and [address]"],
    ["on 10-12 at 10:15:00", "on 10-12 at 10:15:00"],
    ["/srv/data is full", "[path] is full"],
    ["at=/srv/data, or C:\\Users\\me; or \\\\nas\\share", "at=[path], or [path]; or [path]"],
    ["read/write, 1 / 2, /dev/sda, /api/state", "read/write, 1 / 2, /dev/sda, /api/state"],
  ])("%j becomes %j", (text, masked) => {
    expect(redact(text, {})).toBe(masked);
  });

  test("addresses and paths are each disclosed by themselves", () => {
    expect(redact("10.0.0.1 /srv", { addresses: true })).toBe("10.0.0.1 [path]");
    expect(redact("10.0.0.1 /srv", { paths: true })).toBe("[address] /srv");
  });

  test("ids and names pass, even if they look like addresses", () => {
    const ids = ["id", "resourceId", "hostId", "findingId"];
    const names = withFields(
      [...ids, "name", "names", "resourceName", "on", "host", "parent", "guests", "consumers", "store"],
      ["10.0.0.1"],
    );
    expect(redact({ ...names, message: "10.0.0.1" }, {})).toEqual({ ...names, message: "[address]" });
  });

  test("a text is cut at 400 characters, and a notice at 1,000", () => {
    const { message, notice } = redact(withFields(["message", "notice"], "x".repeat(2000)), {});
    expect([message.length, notice.length]).toEqual([400, 1000]);
  });
});

test.each([
  ["to 10.0.0.1", 11, "to 10.0.0.1"],
  ["to 10.0.0.1…", 12, "to 10.0.0.1…"],
  ["to 192.168.10.20 now", 12, "to …"],
  ["to fe80::abcd:1 now", 13, "to …"],
  ["1.2… is what it said", 12, "1.2… is wha…"],
  ["no space at all", 9, "no space…"],
])("%j in %i characters is %j", (text, length, expected) => {
  expect(shorten(text, length)).toBe(expected);
});

describe("a text that depends on its reader", () => {
  test("shows nothing if it is written out before it is redacted", () => {
    const guarded = [ifDisclosed("addresses", "10.0.0.1", "hidden"), ifDisclosed("paths", "/srv")];
    expect(JSON.stringify(guarded)).toBe('["hidden",null]');
    expect(guarded.map(String)).toEqual(["hidden", ""]);
  });

  test("gives its stand-in where there is nothing to disclose", () => {
    expect(redact([ifDisclosed("paths", undefined, "none")], { paths: true })).toEqual(["none"]);
  });

  test("is left out if it would be masked", () => {
    const answer = { a: unlessMasked("ping 10.0.0.1"), b: unlessMasked("df /srv", "df"), c: unlessMasked("uptime") };
    expect(redact(answer, {})).toEqual({ b: "df", c: "uptime" });
  });

  test("can be shortened and joined, and plain texts stay plain", () => {
    expect(redact({ text: shorten(toModel("Call it now", "Look it up"), 5) }, { isPerson: true })).toEqual({
      text: "Look…",
    });
    expect(combine(["a", "b"], (texts) => texts.join())).toBe("a,b");
  });

  test.each([
    ["192.168.100.60", "[address …100.60]"],
    ["2001:db8:12:34:56:78:9a:bc1", "[address …bc1]"],
    ["fe80::1234:5678", "[address …5678]"],
  ])("a person is shown how %s ends", (name, expected) => {
    expect(redact(freeText(name), { isPerson: true })).toBe(expected);
  });
});

describe("a part about a local-only resource", () => {
  const IDENTIFYING = ["id", "name", "resourceId", "resourceName", "on", "alert", "at", "since", "began", "ended"];
  const ALWAYS = [
    ...["type", "status", "inInventory", "resource", "severity", "state", "count", "problem", "what", "flaps"],
    ...["change", "firstSeen", "lastSeen", "asOf", "coverage", "unchecked", "notCovered", "total", "bySeverity"],
    ...["alerts", "changes", "items", "problems"],
  ];
  const SECRET = { privacy: "local-only", id: "secret" };
  const part = (subject) => ({ ...about(subject), ...withFields([...IDENTIFYING, ...ALWAYS, "message", "host"]) });

  test("keeps only its public fields, in an answer about the fleet or about itself", () => {
    for (const scopeId of [undefined, "secret"])
      expect(redact(part(SECRET), { scopeId })).toEqual(withFields([...IDENTIFYING, ...ALWAYS]));
  });

  test.each([
    ["a resource", SECRET],
    ["a problem", { privacy: "local-only", id: "host", resource: SECRET }],
  ])("is not named in an answer about its host: %s", (_title, subject) => {
    expect(redact(part(subject), { scopeId: "host" })).toEqual(withFields(ALWAYS));
  });

  test("is whole for a reader who may see it", () => {
    expect(redact(part(SECRET), { localOnly: true })).toHaveProperty("message");
  });

  test.each([
    [SECRET, undefined, "Pulse marks this resource local-only"],
    [{ privacy: "in-doubt" }, "host", "it may be a local-only resource"],
    [SECRET, "host", "it is not named here"],
  ])("says why, if its resource is %j and the answer is about %s", (subject, scopeId, words) => {
    const redacted = redact({ resource: about(subject), message: "private" }, { scopeId });
    expect(redacted).toEqual({ resource: {}, notice: expect.stringContaining(words) });
  });

  test("is not named if only one of its marks is another resource's", () => {
    const marked = {
      ...about({ privacy: "shown", id: "host" }, (notice) => ({ why: notice })),
      name: "x",
      resource: about(SECRET),
    };
    expect(redact(marked, { scopeId: "host" })).toEqual({ resource: {}, why: expect.stringContaining("not named") });
  });
});

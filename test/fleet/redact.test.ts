import fc from "fast-check";
import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { noticeOf } from "../../src/fleet/present/figures.ts";
import { freeText, redact, shorten, toModel } from "../../src/fleet/present/redact.ts";
import { itemsOf, startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

test("details are withheld where a failed or cut inventory leaves it open whether a resource is local-only", async () => {
  const { ask, fail, world, pulse } = await startFleet();
  world.find("tax-office").alert.message = "private";
  world.resources.unshift(...Array.from({ length: 100 }, (_, index) => demoResource(`r${index}`, "vm", "qemu")));
  for (const route of [/nothing/, /resources\?.*page=2/, /resources\?/]) {
    const undo = fail(route);
    const answer = await ask("get_attention");
    expect(itemsOf(answer, "tax-office")).toMatchObject([
      { severity: "critical", notice: expect.stringContaining("local-only") },
    ]);
    expect(JSON.stringify(answer)).not.toMatch(/private|clients|lab:/);
    undo();
  }

  const alert = (name) => ({
    id: name,
    severity: "critical",
    subjectResourceId: `docker:odd/${name}`,
    subjectResourceName: name,
    title: `${name} broke`,
  });
  pulse.on(/attention/, (response) => json(response, { data: ["gone", "tax-office (/srv)", "wiki"].map(alert) }));
  const messages = async (only) =>
    (await ask("get_attention", { resourceId: only })).items
      .map(({ message }) => message)
      .filter((text) => /broke/.test(text));
  expect([await messages(), await messages("wiki")]).toEqual([["gone broke", "wiki broke"], ["wiki broke"]]);
  // It could be either namesake's.
  world.resources.push(demoResource("twin", "agent", "x"), demoResource("twin", "vm", "x", { localOnly: true }));
  pulse.on(/attention/, (response) => json(response, { data: [alert("twin")] }));
  expect(await messages()).toEqual([]);
});

test("no address or mount path survives in a message, and the rest does", () => {
  const secret = fc.oneof(
    fc.ipV4(),
    fc.ipV6(),
    fc.ipV4().map((ip) => `https://${ip}:8006/api`),
    fc.constantFrom("/mnt/pve/nas", "/"),
  );
  fc.assert(
    fc.property(secret, fc.constantFrom(["(", ")"], ["'", "'"], ["", ""]), (text, [open, close]) => {
      expect(redact(`at 10:15:00 /dev/sda and ${open}${text}${close}, 1/2`, {})).toMatch(
        /^at 10:15:00 \/dev\/sda and .?\[(address|path)\].?,? 1\/2$/,
      );
    }),
  );
});

test("shortening a message leaves no part of an address to escape the mask", () => {
  fc.assert(
    fc.property(fc.ipV4(), fc.integer({ min: 8, max: 30 }), (address, length) => {
      expect(redact(shorten(`No route to ${address} for now`, length), {})).not.toMatch(/\d\./);
    }),
  );
});

test("a local-only candidate of an ambiguous name has only its id, name, type and status", async () => {
  const { ask, world } = await startFleet({ revealAddresses: true });
  world.find("unbound").localOnly = true;
  const { info } = await ask("get_resource", { resourceId: "unbound" }).catch((error) => error);
  expect(info.details.candidates.map((candidate) => Object.keys(candidate).length)).toEqual([4, 8]);
});

test("a local-only host's readings are withheld beside its guest's metrics", async () => {
  const { ask, world } = await startFleet();
  world.find("pve1").localOnly = true;
  const { parent } = await ask("get_metrics", { resourceId: "wiki" });
  expect(Object.keys(parent)).toEqual(["id", "name", "type", "status"]);
});

test("a model and a person each get their own words of a notice", () => {
  const answer = {
    notice: noticeOf("Some are left out.", toModel("Call find_resources.")),
    only: noticeOf(toModel("See unchecked.")),
  };
  expect(redact(answer, {})).toEqual({ notice: "Some are left out. Call find_resources.", only: "See unchecked." });
  expect(redact(answer, { isPerson: true })).toEqual({ notice: "Some are left out." });
});

test.each([
  ["192.168.1.60", "[address …1.60]"],
  ["https://192.168.1.61:8006", "[address …1.61]"],
  ["https://pve2.example.org:8006/", "[address …pve2]"],
  ["https://root.admin:secret@pve2.example.org", "[address]"],
  ["2001:db8::a1", "[address …a1]"],
  ["office", "office"],
])("a person reads the name %s as %s, and a model gets no part of an address", (name, toPerson) => {
  expect(redact(freeText(name), { isPerson: true })).toBe(toPerson);
  expect(redact(freeText(name), {})).toBe(name === "office" ? name : "[address]");
});

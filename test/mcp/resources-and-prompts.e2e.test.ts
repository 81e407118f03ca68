import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { STATELESS, start } from "../support/adapter.ts";

test("resources are listed in pages from one snapshot, and read", async () => {
  const { pulse, world, adapter } = await start();
  for (let index = 0; index < 250; index++) world.resources.push(demoResource(`guest-${index}`, "vm", "qemu"));
  const uris = [];
  let cursor: string | undefined;
  do {
    const page = await adapter.client.listResources({ cursor });
    uris.push(...page.resources.map(({ uri }) => uri));
    cursor = page.nextCursor;
  } while (cursor);
  expect(uris.toSorted()).toEqual(world.resources.map(({ id }) => `pulse://resource/${id}`).sort());
  expect(pulse.sent(/fleet-context/)).toHaveLength(1);
  expect(
    JSON.parse((await adapter.client.readResource({ uri: `pulse://resource/${pulse.idOf("pve1")}` })).contents[0].text)
      .resourceName,
  ).toBe("pve1");

  await expect(adapter.client.listResources({ cursor: "old_1" })).rejects.toMatchObject({ code: -32602 });
  await expect(adapter.client.readResource({ uri: "pulse://resource/nope" })).rejects.toMatchObject({
    code: STATELESS ? -32602 : -32002,
  });
  for (const uri of ["file:///x", "pulse://resource/%2e%2e", "pulse://resource/%"]) {
    await expect(adapter.client.readResource({ uri })).rejects.toMatchObject({ code: -32602 });
  }
});

test("part of a name completes to the id", async () => {
  const { pulse, adapter } = await start();
  const [{ uriTemplate }] = (await adapter.client.listResourceTemplates()).resourceTemplates;
  const complete = async (ref, name, value) =>
    (await adapter.client.complete({ ref, argument: { name, value } })).completion.values;
  expect(await complete({ type: "ref/resource", uri: uriTemplate }, "id", "JELLY")).toEqual([pulse.idOf("jellyfin")]);
  expect(await complete({ type: "ref/prompt", name: "pulse_investigate_resource" }, "resourceId", "cloud")).toEqual([
    pulse.idOf("nextcloud"),
  ]);
});

test("prompts quote their arguments and are reported, a future one too", async () => {
  const future = {
    name: "pulse_audit",
    label: "Audit",
    description: "Check the settings.",
    arguments: [{ name: "area" }],
  };
  const { pulse, adapter } = await start([], { prepare: ({ world }) => world.manifest.workflowPrompts.push(future) });
  const textOf = async (name, args) =>
    (await adapter.client.getPrompt({ name, arguments: args })).messages[0].content.text;
  expect((await adapter.client.listPrompts()).prompts).toHaveLength(5);
  expect(await textOf("pulse_investigate_resource", { resourceId: 'a"\nb' })).toContain('resourceId: "a\\"\\nb"');
  expect(await textOf("pulse_audit", { area: "tls" })).toMatch(/Check the settings.*area: "tls"/s);
  await expect(textOf("pulse_review_finding", {})).rejects.toThrow("finding_id");
  await expect(textOf("nope", {})).rejects.toMatchObject({ code: -32602 });
  expect(pulse.writes().map(({ body }) => body.name)).toEqual(["pulse_investigate_resource", "pulse_audit"]);
});

test.each([[[]], [["--insights"]], [["--insights", "--toolsets", "daily"]]])(
  "with %j, prompts name only tools that are listed, and the adapter's own come with the insights",
  async (flags) => {
    const { pulse, adapter } = await start(flags);
    const [names, { prompts }] = [await adapter.names(), await adapter.client.listPrompts()];
    expect(prompts.slice(4).map(({ name }) => name)).toEqual(
      flags.length > 0 ? ["pulse_morning_check", "pulse_weekly_report"] : [],
    );
    for (const { name } of prompts) {
      const { messages } = await adapter.client.getPrompt({ name, arguments: { resourceId: "a", finding_id: "b" } });
      const named = messages[0].content.text.split("\n")[0].match(/[a-z]+(_[a-z]+)+/g);
      expect(names, name).toEqual(expect.arrayContaining(named));
    }
    expect(pulse.writes()).toHaveLength(4);
  },
);

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { start, YES } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";
import { json } from "../support/pulse.ts";

const generation = "6.9";
const ERASE_ALL = {
  document: { availabilityTargets: [], notifications: { webhooks: [] } },
  prune: true,
  confirm: true,
};
const idsIn = ({ declared }) => [...declared.availabilityTargets, ...declared.webhooks].map(({ id }) => id);

test("from a client that cannot ask, a configuration is applied only without prune", async () => {
  const { world, call } = await start([], { generation });
  expect((await call("apply_declarative_config", { ...ERASE_ALL, prune: "true" })).body.error).toBe("not_confirmed");
  const document = { availabilityTargets: [{ id: "nas" }] };
  expect((await call("apply_declarative_config", { document, confirm: true })).body.applied).toBe(true);
  expect(idsIn(world)).toEqual(["router-ping", "nas", "family-chat"]);
});

test("the question names what Pulse would delete, however large the document", async () => {
  const { world, adapter, call } = await start([], { generation, answer: () => YES });
  const availabilityTargets = Array.from({ length: 200 }, (_, index) => ({ id: `check-${index}` }));
  await call("apply_declarative_config", { ...ERASE_ALL, document: { ...ERASE_ALL.document, availabilityTargets } });
  expect(adapter.questions[0].split("\n")).toEqual([
    "Apply a configuration to Pulse, which deletes 2 and writes 200 of its items?",
    "Deletes: router-ping, family-chat",
    expect.stringMatching(/^Creates or replaces: check-0, .* and \d+ more$/),
    expect.stringContaining("Rollback: none"),
  ]);
  expect(idsIn(world)).toHaveLength(200);
});

test("a yes does not cover a check that was added while the question was open", async () => {
  const answer = () => session.world.declared.availabilityTargets.push({ id: "new" }) && YES;
  const session = await start([], { generation, answer });
  expect((await session.call("apply_declarative_config", ERASE_ALL)).body.error).toBe("declarative_config_plan_drift");
  expect(idsIn(session.world)).toHaveLength(3);
});

test("a token that may not plan is asked about the document's sections", async () => {
  const { adapter, call } = await start([], { generation, scopes: ["settings:write"], answer: () => YES });
  expect((await call("apply_declarative_config", ERASE_ALL)).body.applied).toBe(true);
  expect(adapter.questions[0]).toMatch(/delete all .*\nSections: availabilityTargets, notifications\n/);
});

test("no secret of a document reaches the audit log, the question, or an error that quotes it", async () => {
  const secret = (name) => ({ value: `https://example.com/hunter2-${name}` });
  const http = {
    headers: [{ name: "X-A", value: secret("a") }],
    body: secret("b"),
    authentication: { password: secret("c") },
  };
  const notifications = {
    webhooks: [
      { id: "chat", url: secret("d"), headers: { "X-B": secret("e") }, customFields: { user: secret("f") } },
      { id: "in-plain-text", url: secret("g").value, signingSecret: secret("h") },
    ],
    apprise: { targets: [secret("i"), secret("j").value], apiKey: secret("k") },
    deadMan: { pingUrl: secret("l") },
    email: { password: { secretRef: "preserved" } },
  };
  const document = { availabilityTargets: [{ id: "site", http }], notifications };
  const log = scratchFile("");
  const { pulse, adapter, call } = await start(["--audit-log", log], { generation, answer: () => YES });
  pulse.on(/apply$/, (response, { body }) => json(response, { error: "invalid", message: JSON.stringify(body) }, 400));
  const { text } = await call("apply_declarative_config", { document });
  const line = readFileSync(log, "utf8");
  expect(pulse.sent(/apply$/)[0].body.document).toEqual(document);
  expect([text, line, ...adapter.questions].join()).not.toContain("hunter2");
  expect([text, line]).toEqual([expect.stringContaining("preserved"), expect.stringContaining("in-plain-text")]);
});

test("a 500 is not taken for a refusal, since Pulse may have saved the document", async () => {
  const { pulse, call } = await start([], { generation, answer: () => YES });
  const pulseError = { error: "declarative_config_apply_failed", message: "Saved, but not reloaded" };
  pulse.on(/apply$/, (response) => json(response, pulseError, 500));
  expect((await call("apply_declarative_config", ERASE_ALL)).body).toMatchObject({
    error: "outcome_unknown",
    pulseError,
  });
});

test("YAML is a result where it was asked for, and nowhere else", async () => {
  const { pulse, call } = await start(["--read-only"], { generation });
  expect((await call("get_declarative_config", { format: "yaml" })).structuredContent.yaml).toMatch(/^apiVersion: /);
  pulse.on(/declarative/, (response) => json(response, "a: b", 200, { "content-type": "application/yaml" }));
  expect((await call("get_declarative_config")).body.error).toBe("unexpected_response");
});

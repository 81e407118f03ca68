import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CHECKS } from "../../../src/fleet/checks/catalogue.ts";
import { nextStep } from "../../../src/fleet/judge/advice.ts";
import { redact } from "../../../src/fleet/present/redact.ts";
import { alertOn, problemsIn, row } from "../../support/checks.ts";
import { startFleet } from "../../support/fleet.ts";

const adviceOn = (given, addresses = false) =>
  redact(nextStep(problemsIn(given)[0]), { addresses, paths: addresses, localOnly: false });
const crashed = (name) => ({
  rows: [row("app-container", name, { id: "c", status: "warning", docker: { containerState: "restarting" } })],
});
const commandIn = (advice) => /`(.*)`\.$/.exec(advice)?.[1];

test("every check's next step is one sentence", () => {
  expect(CHECKS.filter(({ next }) => !/^[A-Z][^.]+$/.test(next)).map(({ id }) => id)).toEqual([]);
});

test("no check's command is lost to masking by its own words", () => {
  const commands = CHECKS.flatMap(({ command, rules }) => [
    command,
    ...Object.values(rules).map((rule) => rule.command),
  ]);
  expect(redact(commands, { addresses: false, paths: false, localOnly: false })).toEqual(commands);
});

test.each([
  ["a plain name stands as it is", "web", "docker logs --tail 50 web"],
  ["a name that the shell would run is quoted", "a; $(b) 'c'", "docker logs --tail 50 'a; $(b) '\\''c'\\'''"],
  ["a name that would be an option gives no command", "--help", undefined],
  ["a name that would end the command gives none", "a`b", undefined],
  ["a name with a line break gives none", "a\nb", undefined],
  ["a name that is masked gives none", "192.0.2.7", undefined],
])("%s", (_title, name, command) => {
  const advice = adviceOn(crashed(name));
  expect([advice.startsWith("Read the end of its log"), commandIn(advice)]).toEqual([true, command]);
});

test("a reader who may see addresses gets the command that has one", () => {
  expect(commandIn(adviceOn(crashed("192.0.2.7"), true))).toBe("docker logs --tail 50 192.0.2.7");
});

test.skipIf(process.platform === "win32")("the shell reads any quoted name as that name", () => {
  const names = fc
    .sample(fc.string({ minLength: 1 }), 200)
    .map((name) => name.trim())
    .filter((name) => /^[^-`][^`]*$/.test(name));
  const words = names.map((name) => commandIn(adviceOn(crashed(name), true)).slice("docker logs --tail 50 ".length));
  expect(
    execFileSync("sh", ["-c", `printf '%s\\n' ${words.join(" ")}`], { encoding: "utf8" })
      .trimEnd()
      .split("\n"),
  ).toEqual(names);
});

test("the alert of a deleted container gives no command that names its host", () => {
  const host = row("agent", "dock", { docker: { hostSourceId: "h" } });
  expect(
    commandIn(adviceOn({ rows: [host], alerts: [alertOn("docker:h/gone", "docker-container-state")] })),
  ).toBeUndefined();
});

test("get_resource gives each problem's next step, but none of a local-only one", async () => {
  const { ask } = await startFleet();
  expect((await ask("get_resource", { resourceId: "media" })).problems[0]).toMatchObject({
    check: "zfs.pool",
    next: expect.stringContaining("`zpool status -v media`"),
  });
  const [withheld] = (await ask("get_resource", { resourceId: "tax-office" })).problems;
  expect([withheld.check, withheld.next]).toEqual(["withheld", undefined]);
});

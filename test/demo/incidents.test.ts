import { afterEach, describe, expect, test, vi } from "vitest";
import { DAY, HOUR } from "../../src/base/time.ts";
import { itemsOf, names, startFleet } from "../support/fleet.ts";

afterEach(() => vi.useRealTimers());

describe.each([0.2, 6.5, 15])("%s hours after midnight, the demo has", (hours) => {
  async function ask(tool, args) {
    const now = Math.ceil(Date.now() / DAY) * DAY + hours * HOUR;
    vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true });
    return (await startFleet()).ask(tool, args);
  }
  const firstCauseOf = async (resourceId) => (await ask("diagnose", { resourceId })).causes[0];

  test("a neighbour that saturated a node, beside one that is always busy", async () => {
    const { causes } = await ask("diagnose", { resourceId: "pihole" });
    expect(causes[0]).toMatchObject({ kind: "neighbour", resource: { name: "wiki" } });
    expect(names(causes)).not.toContain("home-assistant");
  });

  test("a long nightly backup", async () => {
    expect(await firstCauseOf("photos")).toMatchObject({
      kind: "backup",
      resource: { name: "photos" },
      recurs: expect.stringContaining("7 of the last 7"),
    });
  });

  test("a memory leak", async () => {
    const { causes } = await ask("diagnose", { resourceId: "postgres" });
    expect(causes.find(({ kind }) => kind === "memory_growth").message).toContain("5 points a day");
  });

  test("a container that was killed for lack of memory", async () => {
    expect(await firstCauseOf("paperless")).toMatchObject({ kind: "out_of_memory", figures: [{ during: 99 }, {}] });
  });

  test("a nightly alert that is only noise", async () => {
    expect(itemsOf(await ask("get_history", { since: "7d" }), "pihole")).toMatchObject([
      { noise: true, episodes: 7, usualLength: "4m", graceMinutes: 5 },
    ]);
  });

  test("a running backup", async () => {
    expect(names((await ask("get_backup_status")).running.longest)).toEqual(["firewall"]);
  });
});

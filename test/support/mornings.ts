import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import {
  entriesForCheck,
  entriesForProblem,
  problemToAccept,
  storeAcceptances,
} from "../../src/fleet/answers/accept.ts";
import { judge } from "../../src/fleet/judge/judge.ts";
import { readScope } from "../../src/fleet/resolve/scope.ts";
import { ROOT } from "./files.ts";
import { itemsOf } from "./fleet.ts";
import { startHealthy } from "./healthy.ts";

/** Lets a test move the date of this process, and so of the simulated Pulse. */
export function movableDate() {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, advanceTimeDelta: 5 });
  onTestFinished(() => vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

/** The variables with which the built program starts at this process's date. */
export function atTestDate() {
  const preload = join(ROOT, "test", "support", "days-later.cjs");
  return { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, TEST_DATE: String(Date.now()) };
}

/** A healthy fleet with whatever `add` gives, and short ways to look at it and to accept its problems. */
export async function startMornings(add = undefined, options = {}) {
  const pass = movableDate();
  const session = await startHealthy(add, options);
  const { fleet, files, world } = session;
  const look = (args = {}) => {
    pass(60_000);
    return session.ask("get_attention", args);
  };
  const itemOf = async (name) => itemsOf(await look(), name)[0];
  const store = async (make) => storeAcceptances(files, await make(fleet.survey()));
  return {
    ...session,
    pass,
    look,
    itemOf,
    find: (name) => world.find(name),
    async accept(name, terms = {}) {
      const { alert } = await itemOf(name);
      await store(async (survey) =>
        entriesForProblem(await problemToAccept(survey, alert), { reason: "known", ...terms }),
      );
    },
    acceptCheck: (check, where) =>
      store(async (survey) =>
        entriesForCheck(check, await judge(survey, readScope(survey, where)), { reason: "known" }),
      ),
  };
}

export const dockerHost = (name = "dock", rest = {}) =>
  demoResource(name, "agent", "docker", { usage: { cpu: 5, memory: 30, disk: 20 }, growth: 0, ...rest });

export const containerOn = (parent, name, docker = {}, rest = {}) =>
  demoResource(name, "app-container", "docker", { parent, row: { docker }, ...rest });

export const storeOn = (parent, name, disk, rest = {}) =>
  demoResource(name, "storage", "dir", { parent, usage: { disk }, growth: 0, ...rest });

export function diskOn(parent, name, reallocatedSectors, rest = {}) {
  const reasons = [{ code: "reallocated_sectors", severity: "warning", summary: "It has reallocated sectors" }];
  const physicalDisk = { health: "PASSED", smart: { reallocatedSectors }, risk: { level: "warning", reasons } };
  return demoResource(name, "physical_disk", "disk", { parent, status: "warning", row: { physicalDisk }, ...rest });
}

export const CPU_ALERT = { severity: "warning", kind: "cpu", message: "CPU is high" };
export const NO_BACKUP = { backup: { age: null } };

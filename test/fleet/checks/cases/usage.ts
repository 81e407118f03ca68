import { storesOf } from "../../../../src/fleet/model/stores.ts";
import { only, row, STALE } from "../../../support/checks.ts";

const SWITCHED_OFF = { settings: { enabled: false } };
const past = (threshold) => `, past Pulse's default of ${threshold}, but its alerts are switched off`;
const guest = (gauge, percent, rest = SWITCHED_OFF, fields = {}) =>
  only("vm", { proxmox: { vmid: 100 }, metrics: { [gauge]: { percent } }, ...fields }, rest);
const store = (percent, rest = {}) => only("storage", { metrics: { disk: { percent } } }, rest);
const disks = (percents) =>
  Object.entries(percents).map(([mountpoint, usage]) => ({
    mountpoint,
    usage,
    used: usage * 2 ** 30,
    total: 100 * 2 ** 30,
  }));
const node = (temperature, trigger = undefined, fields = {}) =>
  only(
    "agent",
    { proxmox: {}, temperature, ...fields },
    { settings: { enabled: true, nodeDefaults: { temperature: { trigger } } } },
  );

const leak = (percent, trend) =>
  guest("memory", percent, { history: ({ all }) => ({ forecasts: [], memory: new Map([[all[0], trend]]) }) });
const growing = (daysUntilFull, growthPercentPerDay = 5) => ({ daysUntilFull, growthPercentPerDay });
const filling = (percent, forecast, given = only("storage")) => ({
  ...given,
  history: ({ all }) => ({ memory: new Map(), forecasts: [{ store: storesOf(all[0])[0], percent, forecast }] }),
});
const sumOfTwo = only("vm", {
  metrics: { disk: { used: 9, total: 9 } },
  proxmox: { disks: disks({ "/": 100, "/data": 100 }) },
});

export default {
  "cpu.high": [
    ["a busy CPU is left to Pulse", guest("cpu", 99, { settings: { enabled: true } })],
    ["79% passes", guest("cpu", 79)],
    ["80% is told if Pulse would not", guest("cpu", 80), `warning: Its CPU is 80% busy${past(80)}`],
    ["an old reading passes", guest("cpu", 99, SWITCHED_OFF, STALE)],
  ],

  "memory.low": [
    ["84% passes", guest("memory", 84)],
    ["85% is told if Pulse would not", guest("memory", 85), `warning: Its memory is 85% used${past(85)}`],
    ["an old reading passes", guest("memory", 99, SWITCHED_OFF, STALE)],
    [
      "so does a last-known figure",
      guest("memory", 99, SWITCHED_OFF, { metrics: { memory: { percent: 99, observation: { state: "last-known" } } } }),
    ],
  ],

  "temperature.high": [
    ["94 °C is left to Pulse", node(94, 80)],
    ["95 °C is a warning", node(95, 80), "warning: A processor is at 95°C"],
    [
      "so it is on a host with an agent",
      only("agent", { agent: {}, temperature: 98.6 }),
      "warning: A processor is at 99°C",
    ],
    [
      "so is a hot GPU",
      only("vm", { agent: { sensors: { gpu: [{ temperatureCelsius: 101 }] } } }),
      "warning: A processor is at 101°C",
    ],
    ["a guest's own figure passes", only("vm", { temperature: 99 })],
    ["an old reading passes", node(99, 80, STALE)],
    ["the user's higher limit counts", node(97, 98)],
    ["79 °C passes with its alert off", node(79, 0)],
    [
      "80 °C is told with its alert off",
      node(80, 0),
      "warning: It is at 80 °C, past Pulse's default of 80, but that alert is switched off",
    ],
  ],

  "memory.leak": [
    ["a guest with no trend passes", leak(90, undefined)],
    ["one with over 7 days left passes", leak(60, growing(7.1))],
    [
      "7 days are a warning",
      leak(65.4, growing(7)),
      "warning: Its memory is 65% used and grows 5 points a day: full in about 7 days",
    ],
    [
      "so are just over 2",
      leak(90, growing(2.1, 4.76)),
      "warning: Its memory is 90% used and grows 4.8 points a day: full in about 2 days",
    ],
    [
      "2 days are critical",
      leak(98, growing(2, 1)),
      "critical: Its memory is 98% used and grows 1 point a day: full in about 2 days",
    ],
    [
      "less is told in hours",
      leak(80, growing(1.9, 10.4)),
      "critical: Its memory is 80% used and grows 10 points a day: full in about 46 hours",
    ],
    [
      "what is nearly full is not rounded up",
      leak(99.6, growing(0.04, 0.456)),
      "critical: Its memory is 99.6% used and grows 0.46 points a day: full within about an hour",
    ],
    ["memory that is always full is a warning", leak(100, undefined), "warning: Its memory is full"],
    ["memory that has leaked full is critical", leak(100, growing(2)), "critical: Its memory is full"],
  ],

  "space.low": [
    ["a store with no figure passes", only("storage", {}, SWITCHED_OFF)],
    ["94.9% is left to Pulse", store(94.9)],
    ["95% is a warning", store(95), "warning: It is 95% full"],
    ["so is 97.9%", store(97.9), "warning: It is 97.9% full"],
    ["100% is full", store(100), "critical: It is full"],
    ["98% is critical", store(98), "critical: It is 98% full"],
    [
      "each filesystem is judged by itself",
      only("agent", { agent: { disks: disks({ "/": 99.8, "/data": 96, "/boot": 10 }) } }),
      "critical: Its root filesystem is 99.8% full",
      "warning: Its 100 GiB #2 filesystem is 96% full",
    ],
    [
      "a full store that the user has silenced is a warning",
      store(99.8, SWITCHED_OFF),
      `warning: It is 99.8% full${past(85)}`,
    ],
    ["a silenced store at 84% passes", store(84, SWITCHED_OFF)],
    ["one at 85% is told", store(85, SWITCHED_OFF), `warning: It is 85% full${past(85)}`],
    ["a silenced guest at 89% passes", guest("disk", 89)],
    ["one at 90% is told", guest("disk", 90), `warning: Its disk is 90% full${past(90)}`],
    ["a stopped guest passes", guest("disk", 99, {}, { status: "offline" })],
    [
      "an offline host's disk is as full as it was",
      only("agent", { status: "offline", agent: { disks: disks({ "/": 96 }) } }),
      "warning: Its root filesystem is 96% full",
    ],
    [
      "a host that only Docker reports is judged",
      only("agent", { docker: { disks: disks({ "/": 96 }) } }),
      "warning: Its root filesystem is 96% full",
    ],
    [
      "one inside a container is left to that container",
      {
        rows: [
          row("agent", "engine", {
            docker: { hostSourceId: "proxmox-lxc-docker:lab:pve:100", disks: disks({ "/": 99 }) },
          }),
        ],
      },
    ],
  ],

  "space.filling": [
    ["a stable store passes", filling(90, {})],
    ["one with over 30 days left passes", filling(50, growing(30.1))],
    [
      "30 days are minor",
      filling(70, growing(30, 1)),
      "warning minor: It is 70% used and grows 1 point a day: full in about 30 days",
    ],
    [
      "so are just over 7",
      filling(65, growing(7.1)),
      "warning minor: It is 65% used and grows 5 points a day: full in about 7 days",
    ],
    [
      "7 days are critical",
      filling(65, growing(7)),
      "critical: It is 65% used and grows 5 points a day: full in about 7 days",
    ],
    ["a full store is critical", filling(100, {}), "critical: It is full"],
    ["a full sum is left to its filesystems", filling(100, {}, sumOfTwo)],
    ["what has stopped passes", filling(100, {}, only("vm", { status: "offline" }))],
    [
      "a store that is full at its peaks says so",
      filling(60, { ...growing(1), peakPercent: 100 }),
      "critical: It is 60% used, and is full at its peaks",
    ],
    [
      "a sudden rise that would fill it again is a warning",
      filling(80, { pattern: "unlike_history", jumpPercent: 20 }),
      "warning: It is 80% used, 20 points more than at any time in its history: too sudden for a date",
    ],
    ["a smaller one passes", filling(80, { pattern: "unlike_history", jumpPercent: 19 })],
    [
      "a jump that may come again is told as that",
      filling(80, { ...growing(5, 1), pattern: "jump", jumpPercent: 25.2, peakPercent: 80 }),
      "critical: It is 80% used after a jump of 25 points: another would fill it",
    ],
    [
      "growth that fills it anyway is told as growth",
      filling(80, { ...growing(5, 4), pattern: "jump", jumpPercent: 25, peakPercent: 80 }),
      "critical: It is 80% used and grows 4 points a day: full in about 5 days",
    ],
  ],
};

import fc from "fast-check";

const HOUR = 3_600_000;
export const NOW = Date.UTC(2026, 0, 15);

/** From 0 up to 1, again every `period`. */
export const ramp = (day, period, phase = 0) => (((day / period + phase) % 1) + 1) % 1;

/**
 * Kinds of store. Each draws its figures with `pick(from, to)`, and gives its level on any day, past (negative) or
 * future, so that the day on which it is full is known.
 */
export const KINDS = {
  "Steady growth": (pick) => {
    const [level, growth] = [pick(40, 90), pick(0.5, 4)];
    return (day) => level + growth * day;
  },
  "Growth under a nightly prune": (pick) => {
    const [peak, growth, prune, phase] = [pick(65, 90), pick(0.5, 4), pick(5, 25), pick(0, 1)];
    return (day) => peak + growth * day - prune * (1 - ramp(day, 1, phase));
  },
  "Flat, then a surge of 8 to 48 hours": (pick) => {
    const [level, growth, days] = [pick(30, 50), pick(10, 20), pick(1 / 3, 2)];
    return (day) => level + growth * Math.max(0, day + days);
  },
  "Steps twice a week": (pick) => {
    const [level, step, phase] = [pick(50, 92), pick(4, 10), pick(0.05, 0.95)];
    return (day) => level + step * Math.floor(day / 3.5 + phase);
  },
  "Pruned every 1.5 to 3 days, with rising peaks": (pick) => {
    const [peak, growth, prune, period, phase] = [pick(65, 85), pick(1, 3), pick(15, 30), pick(1.5, 3), pick(0, 1)];
    return (day) => peak + growth * day - prune * (1 - ramp(day, period, phase));
  },
  "Cleaned 1 to 48 hours ago": (pick) => {
    const [level, growth, freed, days] = [pick(40, 60), pick(1, 2), pick(25, 38), pick(1 / 24, 2)];
    return (day) => level + growth * day + (day < -days ? freed : 0);
  },
  "Cleaned, and pruned nightly": (pick) => {
    const [peak, growth, freed, days] = [pick(40, 60), pick(1, 2), pick(25, 38), pick(1 / 24, 2)];
    const [prune, phase] = [pick(4, 10), pick(0, 1)];
    return (day) => peak + growth * day + (day < -days ? freed : 0) - prune * (1 - ramp(day, 1, phase));
  },
  Flat: (pick) => {
    const level = pick(20, 95);
    return () => level;
  },
  "Flat under a nightly prune": (pick) => {
    const [peak, prune, phase] = [pick(50, 95), pick(5, 30), pick(0, 1)];
    return (day) => peak - prune * (1 - ramp(day, 1, phase));
  },
  "Pruned every 1.5 to 7 days, with level peaks": (pick) => {
    const [peak, prune, period, phase] = [pick(60, 95), pick(12, 30), pick(1.5, 7), pick(0.05, 0.95)];
    return (day) => peak - prune * (1 - ramp(day, period, phase));
  },
  "Flat, with one copy": (pick) => {
    const [level, copy, days] = [pick(20, 50), pick(5, 20), pick(0.5, 6)];
    return (day) => level + (day > -days ? copy : 0);
  },
};

/** A week of two-hour peaks, as Pulse keeps them. `noise` is a standard deviation; `gap` hours are missing. */
export function sample(levelOn, { noise = 0, gap = 0, pick = (from, _to) => from, days = 7 } = {}) {
  const jitter = () => noise * (pick(-1, 1) + pick(-1, 1) + pick(-1, 1));
  const gapEnd = pick(-140, -12);
  const history = Array.from({ length: days * 12 + 1 }, (_, index) => (index - days * 12) * 2)
    .filter((hour) => hour <= gapEnd - gap || hour > gapEnd)
    .map((hour) => {
      const peak = Math.max(...[0, 0.5, 1, 1.5].map((before) => levelOn((hour - before) / 24)));
      return { time: NOW + hour * HOUR, value: peak + jitter() };
    });
  return [history, { time: NOW, value: levelOn(0) + jitter() }];
}

/** The first day on which the level reaches 100%, within a year. */
export function trueDays(levelOn) {
  for (let hour = 0; hour < 365 * 24; hour++) if (levelOn(hour / 24) >= 100) return hour / 24;
}

export function picker(seed) {
  const shares = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 30_000 });
  return (from, to) => from + ((to - from) * shares.pop()) / 10_000;
}

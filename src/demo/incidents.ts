// How the incidents that are planted in the demo show in a resource's history. Their times count back from the
// present, so that each can be found at any time of day.
import { DAY, HOUR, MINUTE } from "../base/time.ts";

/** A time in which a metric was at another level than usual. */
export interface Spell {
  metric: "cpu" | "memory";
  /** In percent. */
  level: number;
  endedHoursAgo: number;
  minutes: number;
  /** It has also happened at the same time on each earlier day of the week. */
  nightly?: boolean;
  /** Pulse had an alert open for as long as it lasted. */
  alert?: "warning" | "critical";
}

/** How long ago something began and ended, in milliseconds. */
export interface Ages {
  began: number;
  ended: number;
}

/** Newest first. */
export function occurrencesOf({ endedHoursAgo, minutes, nightly }: Spell): Ages[] {
  return Array.from({ length: nightly ? 7 : 1 }, (_, day) => {
    const ended = endedHoursAgo * HOUR + day * DAY;
    return { began: ended + minutes * MINUTE, ended };
  });
}

/** The mean and the peak of a bucket whose middle is `age` ago, and which would otherwise be at `usual`. */
export function withSpells(
  usual: number,
  spells: Spell[],
  age: number,
  bucket: number,
): { value: number; max: number } {
  let [value, max] = [usual, usual];
  for (const spell of spells) {
    for (const { began, ended } of occurrencesOf(spell)) {
      const overlap = Math.min(began, age + bucket / 2) - Math.max(ended, age - bucket / 2);
      if (overlap <= 0) continue;
      value += ((spell.level - usual) * overlap) / bucket;
      max = Math.max(max, spell.level);
    }
  }
  return { value, max };
}

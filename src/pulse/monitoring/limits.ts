import type { Claim } from "./allowance.ts";
import type { Losses } from "./lenient.ts";

/** What had to be left out of one of Pulse's answers. */
export interface Loss extends Losses {
  path: string;
}

export interface Limits extends Claim {
  /** The list is not known to be changing, so no requests are spent on checking where its pages meet. */
  isQuiet?: boolean;
  /** Hears of the rows and times that could not be read. */
  onLoss?(loss: Loss): void;
}

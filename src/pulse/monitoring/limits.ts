import type { Claim } from "./allowance.ts";
import type { Losses } from "./lenient.ts";

/** What had to be left out of one of Pulse's answers. */
export interface Loss extends Losses {
  path: string;
}

export interface Limits extends Claim {
  /** In milliseconds, for a request that is worth less time than the connection allows. */
  timeout?: number;
  /** Hears of the rows and times that could not be read. */
  onLoss?: ((loss: Loss) => void) | undefined;
}

import type { BlindSpot } from "../../pulse/events/poller.ts";
import type { Survey } from "../read/survey.ts";
import type { AlertNews } from "./news.ts";

/** Remembers some of Pulse's alerts, and tells what has changed since its last look that succeeded. */
export interface Watch {
  look(survey: Survey): Promise<AlertNews[]>;
  readonly blindSpot?: BlindSpot | undefined;
}

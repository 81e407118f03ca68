import type { Attention } from "../../fleet/attention.ts";
import type { BackupStatus } from "../../fleet/backups/status.ts";
import type { StorageOutlook } from "../../fleet/forecast/outlook.ts";
import type { Past } from "../../fleet/past.ts";
import type { Identity } from "../../fleet/presenter.ts";
import type { Gap } from "../../fleet/survey.ts";

export interface Updates {
  unchecked: Gap[] | undefined;
  /** How many resources are local-only, so that their updates are not shown. */
  withheld: number;
  resources: (Identity & { updates: string })[];
}

/** The answers of the morning check. One that could not be had at all is absent, and in `unchecked`. */
export interface Report {
  asOf: string;
  since: string;
  unchecked: Gap[];
  problems?: Attention;
  backups?: BackupStatus;
  storage?: StorageOutlook;
  updates?: Updates;
  changes?: Past;
}

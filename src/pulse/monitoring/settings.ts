import * as z from "zod";
import { flag, list, number, part, text } from "./lenient.ts";

export const ALERT_SETTINGS = {
  path: "/api/alerts/config",
  schema: z.object({
    // An answer without this field is not the settings, and must not read as "all is switched on".
    enabled: z.boolean(),
    activationState: text,
    backupDefaults: part({ freshHours: number, staleHours: number, ignoreVMIDs: list(text), alertOrphaned: flag }),
  }),
};

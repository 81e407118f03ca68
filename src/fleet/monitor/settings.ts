import type { Read } from "../../pulse/monitoring/lenient.ts";
import { ALERT_SETTINGS } from "../../pulse/monitoring/settings.ts";
import type { Survey } from "../survey.ts";

export type AlertSettings = Read<typeof ALERT_SETTINGS>;

export function readAlertSettings(survey: Survey): Promise<AlertSettings | undefined> {
  return survey.read("whether alerts are switched on", ALERT_SETTINGS);
}

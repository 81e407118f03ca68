// Where alerts are switched off Pulse evaluates nothing, and still says that its coverage is current.
import type { Resource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";
import { FAMILIES, isDockerContainer } from "./families.ts";
import type { AlertSettings } from "./settings.ts";

const SWITCHED_OFF = "They are switched off in Pulse's alert settings.";

/** What the user switched off is unchecked. What is off by Pulse's own default is only a standing limit. */
export function noteSwitchedOff(survey: Survey, settings: AlertSettings, resources: Resource[]): void {
  if (!settings.enabled) {
    survey.note("all alerts", SWITCHED_OFF);
    return;
  }
  for (const { name, has, off, offlineOff } of FAMILIES) {
    const isOff = settings[off] || (offlineOff && settings[offlineOff]);
    if (isOff && resources.some(has))
      survey.note(`${settings[off] ? "alerts" : "offline alerts"} of ${name}`, SWITCHED_OFF);
  }
  const { cpu, memory, disk } = settings.dockerDefaults ?? {};
  const hasDockerThresholds = [cpu, memory, disk].some((threshold) => threshold?.trigger);
  if (!hasDockerThresholds && resources.some(isDockerContainer))
    survey.noteNotCovered("Docker containers' CPU, memory and disk alerts: off by default in Pulse.");
}

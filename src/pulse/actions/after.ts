import * as z from "zod";

export const AFTER = z.lazy(() => {
  const text = z.string().optional();
  return z
    .object({
      resourceId: text.describe("The id that a container has now, if an update has given it a new one."),
      at: text.describe("When Pulse got this reading. Absent if none has come since the action."),
      status: text.describe("Pulse's status: online, offline, warning or unknown."),
      state: text.describe("The platform's word, such as running or exited."),
      health: text.describe("Of a container with a health check. `starting` means that it is not known yet."),
      message: text.describe("Why it counts as down or unhealthy."),
      notice: text.describe("Why there is no reading, or why its details are withheld."),
    })
    .meta({ id: "After", description: "With `--insights`: the resource, in a reading that is newer than the action." });
});

export type After = z.output<typeof AFTER>;

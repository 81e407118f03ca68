import * as z from "zod";
import { backupStatus } from "../../fleet/backups/status.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId, since } from "./common.ts";

export const getBackupStatus = defineTool({
  ...INSIGHT,
  name: "get_backup_status",
  description:
    "Did the backups run: what failed and why, guests with no or stale backups, replication and old snapshots. For the fleet, a host, a PBS, or a guest with its last backup.",
  input: z.object({ since, resourceId: resourceId.optional() }),
  async run(args, { pulse, signal }) {
    return { body: { ...(await backupStatus(await pulse.fleet.survey(signal), args)) } };
  },
});

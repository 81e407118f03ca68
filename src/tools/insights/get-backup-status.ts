import { BackupStatus, BackupStatusInput, getBackupStatus } from "../../fleet/answers/get-backup-status.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const getBackupStatusTool = defineTool({
  ...INSIGHT,
  name: "get_backup_status",
  description:
    "Did the backups run last night: which jobs failed and why, VMs and containers with no or stale backups, replication and old snapshots. For the fleet, a host, a PBS, or a guest with its last backup.",
  input: BackupStatusInput,
  output: BackupStatus,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getBackupStatus(survey, args)) };
  },
});

// What is unknown about backups and replication, although Pulse did answer.
import { distinct } from "../../base/lists.ts";
import { isBeyondPulse, isInDoubt } from "../analysis/backups/examine.ts";
import { lacksVerification, type Protection } from "../analysis/backups/protection.ts";
import type { ReplicationJob } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { datastoresOf, unreadFamiliesOf } from "../model/pbs-jobs.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import type { FailingSource } from "../model/sources.ts";
import { comesFrom } from "../model/sources.ts";
import { counted, namesOf, noticeOf, stamp } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import type { Survey } from "../read/survey.ts";
import { noteSource } from "./unchecked.ts";

/** Pulse only logs that it failed to list a PBS's datastores. It then calls the server healthy, and lists no backups. */
export function serversWithoutDatastores(inventory: Inventory, failing: FailingSource[]): FailingSource[] {
  const isBlind = (server: Resource): boolean =>
    server.row.pbs?.datastores.length === 0 &&
    datastoresOf(server, inventory).length === 0 &&
    !failing.some((source) => comesFrom(server, source));
  return inventory
    .ofType("pbs")
    .filter((server) => server.status !== "offline" && isBlind(server))
    .map(({ name }) => ({
      name,
      type: "pbs",
      state: "it lists no datastores",
      error: undefined,
      lastSuccess: undefined,
    }));
}

export function noteServers(survey: Survey, scope: Scope, sources: FailingSource[], guests: Resource[]): void {
  const { inventory, resource: asked } = scope;
  const servers = inventory.ofType("pbs").filter((each) => scope.includes(each) || each.id === asked?.links.parentId);
  // Any of Proxmox's guests may have its copies on a PBS that Pulse cannot collect from.
  const ofProxmox = guests.filter(({ links }) => links.proxmox.vmid);
  for (const source of sources.filter(({ type }) => type === "pbs")) {
    const bearsOn = [...ofProxmox, ...servers.filter((server) => comesFrom(server, source))];
    if (bearsOn.length > 0) noteSource(survey, source, "backups", bearsOn);
  }
  for (const server of servers) {
    const unread = unreadFamiliesOf(server.row);
    const what = `the ${isShown(server) ? `${unread.join(", ")} ` : ""}jobs of ${server.name}`;
    const why = "Pulse could not read them from the PBS. Check that its token there has the Audit role.";
    if (unread.length > 0) survey.note({ source: "backups", code: "missing", resources: [server], what, why });
  }
}

/** Pulse reads each job's state in a request of its own, and says nothing if that fails. */
export function noteUnreadReplication(survey: Survey, scope: Scope, jobs: ReplicationJob[]): void {
  const guests = distinct(jobs.filter(({ isUnread }) => isUnread).map(({ guestKey }) => scope.inventory.get(guestKey)));
  const resources = guests.filter((guest) => scope.includes(guest));
  if (resources.length === 0) return;
  const what = `the replication of ${resources.every(isShown) ? namesOf(resources) : counted(resources.length, "guest")}`;
  const why = "Pulse lists the job, but no run of it. It may be new, or Pulse could not read its state.";
  survey.note({ source: "replication", code: "missing", resources, what, why });
}

export function noteLimitsOfBackups(
  survey: Survey,
  scope: Scope,
  protections: Protection[],
  unrecordedSince: number | undefined,
): void {
  const doubts = protections.filter(isInDoubt);
  const howMany = (some: Protection[]): string => counted(some.length, "guest");
  const about = (some: Protection[]) => ({ source: "backups", resources: some.map(({ guest }) => guest) }) as const;
  const beyond = doubts.filter(isBeyondPulse);
  const unseen = doubts.filter((each) => !isBeyondPulse(each));
  if (beyond.length > 0)
    survey.noteNotCovered(`Backups of ${howMany(beyond)} outside Proxmox: Pulse collects none.`, about(beyond));
  if (unseen.length > 0)
    survey.noteNotCovered(
      noticeOf(`Backups of ${howMany(unseen)}: Pulse cannot see them.`, toModel("get_backup_status says why.")),
      about(unseen),
    );
  const partlySeen = protections.filter(({ isPartlySeen }) => isPartlySeen);
  if (partlySeen.length > 0)
    survey.noteNotCovered(`Backups of ${howMany(partlySeen)}: Pulse can list only some stores.`, about(partlySeen));
  const unverified = protections.filter(({ state, posture }) => state === "protected" && lacksVerification(posture));
  if (unverified.length > 0)
    survey.noteNotCovered(
      `Whether the copies of ${howMany(unverified)} are intact: their PBS has not verified them in the last week.`,
      about(unverified),
    );

  if (unrecordedSince === undefined) return;
  const what = `recovery points since ${stamp(unrecordedSince)}`;
  // Proxmox's own lists fill in, but the other providers have none.
  if (scope.resources.some(({ type, row }) => type === "k8s-cluster" || row.truenas))
    survey.note({
      source: "backups",
      code: "stale",
      what,
      why: "Pulse has not recorded them, and only Proxmox's own lists fill in. Restart Pulse.",
    });
  else survey.noteNotCovered(`Pulse has recorded no ${what}. Proxmox's own lists fill in.`);
}

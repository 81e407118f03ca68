import { groupBy, rankIn } from "../../base/lists.ts";
import { stamp } from "../figures.ts";
import type { Inventory, Subject } from "../inventory.ts";
import type { Identity, Presenter } from "../presenter.ts";
import type { ReplicationJob } from "../replication.ts";
import { type Resource, whyWithheld } from "../resource.ts";
import { hostKey } from "../source-ids.ts";
import type { Entry } from "./ledger.ts";
import { stateOf, type Verdict } from "./protection.ts";
import type { Posture } from "./reading.ts";
import type { BackupRecord } from "./records.ts";

const ORDER = [
  "failed",
  "verification_failed",
  "warning",
  "no_backup",
  "unprotected",
  "replication_failed",
  "stale",
  "attention",
  "unknown",
];

export interface BackupProblem {
  problem: string;
  kind?: string;
  /** Absent for a job, which is no resource. */
  resource?: Identity & { inInventory?: false | undefined };
  /** Where a job ran. */
  host?: string | undefined;
  at?: string | null;
  lastSuccessAt?: string | null;
  reason?: string | undefined;
  succeededSince?: boolean;
  /** How many failures for the same reason it stands for, if several. `at` is the newest. */
  count?: number | undefined;
  notice?: string;
}

export function worstFirst(problems: BackupProblem[]): BackupProblem[] {
  const isGone = ({ resource }: BackupProblem): number => (resource?.inInventory === false ? 1 : 0);
  const rank = (problem: BackupProblem): number =>
    rankIn(ORDER, problem.problem) + (problem.at ? 0 : isGone(problem) * ORDER.length);
  return problems.sort((a, b) => rank(a) - rank(b));
}

/** Turns what is wrong with backups into items of a result. */
export class ProblemTeller {
  constructor(
    private readonly inventory: Inventory,
    private readonly show: Presenter,
  ) {}

  /** `failures` are among `entries`, which are newest first. */
  failures(failures: Entry[], entries: Entry[]): BackupProblem[] {
    const goalOf = ({ kind, resource, subjectId, name, instance, node }: Entry): string =>
      kind === "job" ? `job ${instance} ${node}` : `${kind === "snapshot"} ${resource?.id ?? subjectId ?? name}`;
    const successes = groupBy(
      entries.filter((entry) => entry.outcome === "success" && entry.kind !== "task"),
      goalOf,
    );
    return [...groupBy(failures, (entry) => `${goalOf(entry)} ${entry.outcome} ${entry.reason}`).values()].map(
      (same) => {
        const [entry] = same;
        const details = {
          kind: entry.kind === "task" ? "backup" : entry.kind,
          at: stamp(entry.time) ?? null,
          reason: entry.reason ?? "Pulse gives no reason.",
          succeededSince: (successes.get(goalOf(entry))?.[0].time ?? 0) > (entry.time ?? Infinity),
          count: same.length > 1 ? same.length : undefined,
        };
        if (entry.kind !== "job")
          return this.tell(
            entry.outcome,
            entry.resource,
            { id: entry.subjectId, name: entry.name ?? entry.vmid },
            details,
          );
        const host = this.hostAt(entry);
        const { resource, ...told } = this.tell(entry.outcome, host, { id: undefined, name: entry.node }, details);
        return { ...told, kind: "job", host: resource?.name };
      },
    );
  }

  verdict({ state, guest, lastSuccess, reason }: Verdict): BackupProblem {
    return this.tell(state, guest, guest, { lastSuccessAt: stamp(lastSuccess) ?? null, reason });
  }

  /** A guest that has backups and is not in the inventory. */
  stranger(posture: Posture, record: BackupRecord | undefined): BackupProblem {
    const state = stateOf(posture);
    const details = {
      lastSuccessAt: stamp(posture.lastSuccessfulPointAt) ?? null,
      reason: "It is not in the inventory: deleted, or a template.",
    };
    const told = this.tell(
      state === "protected" ? "not_in_inventory" : state,
      undefined,
      { id: posture.subjectResourceId, name: record?.name },
      details,
    );
    return told.notice
      ? told
      : { ...told, resource: { ...told.resource, host: record && (this.hostAt(record)?.name ?? record.node) } };
  }

  replication({ guestKey, guestName, target, error, lastSync }: ReplicationJob): BackupProblem {
    const details = {
      lastSuccessAt: stamp(lastSync) ?? null,
      reason: `Replication to ${target ?? "another node"} fails: ${error}`,
    };
    return this.tell("replication_failed", this.inventory.get(guestKey), { id: undefined, name: guestName }, details);
  }

  pbsJobs(server: Resource): BackupProblem[] {
    return server.faults
      .filter(({ topic }) => topic.startsWith("pbs-job"))
      .map(({ severity, message, at }) => ({
        problem: severity === "critical" ? "failed" : "warning",
        kind: "job",
        host: server.name,
        ...(server.localOnly
          ? { notice: whyWithheld(server) }
          : { at: stamp(at) ?? null, reason: this.show.text(message) }),
      }));
  }

  private hostAt({ instance, node }: BackupRecord): Resource | undefined {
    return this.inventory.get(hostKey(instance, node));
  }

  private tell(
    problem: string,
    known: Resource | undefined,
    subject: Subject,
    details: Partial<BackupProblem>,
  ): BackupProblem {
    const { id, name, host, vmid, staleFor } = known ? this.show.identity(known) : this.show.stranger(subject);
    const gone = !known && this.inventory.whole && subject.id !== undefined;
    const resource = { id, name, host, vmid, staleFor, inInventory: gone ? (false as const) : undefined };
    if (known?.localOnly ?? this.inventory.mayBeLocalOnly(subject.name))
      return { problem, resource, notice: whyWithheld(known) };
    return { problem, resource, ...details, reason: details.reason && this.show.text(details.reason) };
  }
}

// One cause is one item. This finds the symptoms about backups that follow from one another.
import { distinct, groupBy } from "../../base/lists.ts";
import { ranWithin } from "../analysis/backups/failures.ts";
import type { Protection } from "../analysis/backups/protection.ts";
import { type Symptom, withCause } from "../checks/symptom.ts";
import type { Alert } from "../model/alert.ts";
import { FRESH_FOR } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { namesOf } from "../present/figures.ts";
import { alertSymptoms } from "../problems/alert-symptoms.ts";
import type { FailureSymptom } from "./symptoms.ts";

interface Found {
  /** The open failures. */
  failures: FailureSymptom[];
  protections: { protection: Protection; symptom: Symptom }[];
  lapses: Symptom[];
}

export function joinCauses({ failures, protections, lapses }: Found, alerts: Alert[], inventory: Inventory): Symptom[] {
  const jobs = failures.filter(({ attempts }) => attempts[0].kind === "job");
  // A job that only warned has left nobody out, and that of a local-only node would hide its guests' problems.
  const deadJobs = jobs.filter(({ attempts: [{ outcome }], symptom: { resource } }) => {
    return outcome === "failed" && resource !== undefined && isShown(resource);
  });
  const ofSubjects = failures
    .filter((failure) => !jobs.includes(failure))
    .map(({ attempts: [newest], symptom }) => {
      const itsJob = deadJobs.find(({ attempts }) => attempts.some((job) => ranWithin(newest, job)));
      return blame(symptom, itsJob);
    });

  const ofCopies = ofSubjects.filter(({ backup }) => backup?.kind === "backup");
  const failuresByGuest = groupBy(ofCopies, ({ resource }) => resource?.id);
  const ofGuests = protections.flatMap(({ protection, symptom }) => {
    const [failure] = failuresByGuest.get(protection.guest.id) ?? [];
    const itsJob = deadJobs.find((job) => leftOut(protection, job));
    if (!failure) return [blame(symptom, itsJob)];
    // This verdict only repeats the failure. The others add that the last backup is old, or that there is none.
    return protection.state === "attention" ? [] : [withCause(symptom, failure.cause)];
  });

  const others = [...ofSubjects, ...ofGuests, ...lapses];
  const ofJobs = jobs.map(({ symptom }) => namingGuests(symptom, others));
  return [...ofJobs, ...joinAgeAlerts(others, new Set(ofJobs.map(({ cause }) => cause)), alerts, inventory)];
}

/** A local-only guest keeps an item of its own, or the job's would be withheld. So does one that the user ignores. */
function blame(symptom: Symptom, job: FailureSymptom | undefined): Symptom {
  const canJoin = symptom.resource && isShown(symptom.resource) && !symptom.silencedBy;
  return job && canJoin ? withCause(symptom, job.symptom.cause) : symptom;
}

/** Whether the job failed on the guest's node when the guest's next backup was due. */
function leftOut({ guest, state, lastSuccess, lapse }: Protection, { attempts }: FailureSymptom): boolean {
  if (state !== "stale" || lastSuccess === undefined) return false;
  const { instance, node } = guest.links.proxmox;
  const overdueAt = lapse?.overdueAt ?? lastSuccess + FRESH_FOR;
  return attempts.some(({ time = 0, ...job }) => {
    return job.instance === instance && job.node === node && time > lastSuccess && time <= overdueAt;
  });
}

function namingGuests(job: Symptom, others: Symptom[]): Symptom {
  const guests = distinct(others.filter(({ cause }) => cause === job.cause).map(({ resource }) => resource));
  if (guests.length === 0) return job;
  return { ...job, headline: true, message: `${job.message}; not backed up since: ${namesOf(guests)}` };
}

/** Pulse's own alert about an old backup keeps its cause, and so its handle. */
function joinAgeAlerts(symptoms: Symptom[], ofJobs: Set<string>, alerts: Alert[], inventory: Inventory): Symptom[] {
  const ageAlerts = alerts.filter(({ kind }) => kind === "backup-age");
  // An alert about something unlisted, such as a host on a PBS, is called "NAME backup".
  const keyOf = ({ resource, subject }: Symptom): string | undefined =>
    resource?.id ?? subject?.name?.replace(/ backup$/, "");
  const causes = new Map(alertSymptoms(ageAlerts, inventory).map((alert) => [keyOf(alert), alert.cause]));
  return symptoms.map((symptom) => {
    const cause = causes.get(keyOf(symptom));
    if (!cause || ofJobs.has(symptom.cause) || symptom.backup?.kind === "snapshot") return symptom;
    // The alert says how old the last backup is, but only a failure says why.
    return { ...withCause(symptom, cause), headline: symptom.backup?.kind !== undefined };
  });
}

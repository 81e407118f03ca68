import { RESOURCES } from "../pulse/monitoring/resources.ts";
import { isCanonicalId } from "../pulse/resource-directory.ts";
import { type Alert, readAlerts } from "./alerts.ts";
import { Inventory } from "./inventory.ts";
import { HOSTS, hasHostName, readResource } from "./look-up.ts";
import { isNamed, nameContains, vmidIn } from "./names.ts";
import { type ReplicationJob, readReplication } from "./replication.ts";
import { toResource } from "./resource.ts";
import { type FailingSource, readFailingSources } from "./sources.ts";
import type { Survey } from "./survey.ts";

/** What a search by name may cost, whatever the size of the fleet. */
const MAX_REQUESTS = 3;
const MAX_PAGES = 200;

export interface SearchReading {
  inventory: Inventory;
  alerts: Alert[];
  jobs: ReplicationJob[];
  sources: FailingSource[];
}

export async function readFleet(survey: Survey): Promise<SearchReading> {
  const [read, jobs = [], sources, inventory] = await Promise.all([
    readAlerts(survey),
    readReplication(survey),
    readFailingSources(survey),
    survey.requireInventory(),
  ]);
  return { inventory, alerts: read?.alerts ?? [], jobs, sources };
}

/**
 * Lets Pulse do the search. Gives `undefined` where it cannot: for a VMID, or when nothing matches.
 * To rank or filter the matches takes `allMatches`, however many pages they are.
 */
export async function readByName(
  survey: Survey,
  text: string,
  allMatches: boolean,
): Promise<SearchReading | undefined> {
  if (vmidIn(text)) return undefined;
  let left = MAX_REQUESTS;
  const find = async (): Promise<Inventory | undefined> => {
    if (isCanonicalId(text)) {
      left--;
      const resource = await survey.attempt("resources", readResource(survey, text));
      return resource && new Inventory([resource], false, survey.clock.now());
    }
    const named = await survey.list("resources", RESOURCES, { q: text }, allMatches ? MAX_PAGES : MAX_REQUESTS - 1);
    if (!named) return undefined;
    left -= named.total > RESOURCES.pageSize ? 2 : 1;
    // "pve3" may be part of a guest's name, and all of a host's other name.
    const needsHosts = left > 1 && !named.rows.some(({ name }) => isNamed(name, text));
    const hosts = needsHosts ? await survey.list("hosts' other names", RESOURCES, HOSTS, 1) : undefined;
    if (needsHosts) left--;
    const rows = new Map([...named.rows, ...(hosts?.rows ?? [])].map((row) => [row.id, row]));
    return new Inventory([...rows.values()].map(toResource), false, survey.clock.now());
  };
  const { kept } = survey.monitor;
  const inventory = kept?.whole ? await survey.inventory() : await find();
  if (!inventory?.all.some((each) => each.id === text || nameContains(each.name, text) || hasHostName(each, text)))
    return undefined;
  const hasGuests = inventory.all.some(({ links }) => links.proxmox.vmid);
  if (hasGuests && left < 2)
    survey.note("replication", "A search by part of a name leaves it out. get_attention has it.");
  const wantsJobs = hasGuests && left > 1;
  const [read, jobs] = await Promise.all([
    readAlerts(survey, left - Number(wantsJobs)),
    wantsJobs ? readReplication(survey) : [],
  ]);
  return { inventory, alerts: read?.alerts ?? [], jobs: jobs ?? [], sources: [] };
}

import { isGuest, isHost, type Resource } from "../resource.ts";
import type { Survey } from "../survey.ts";

/** Something that can fill up: a store, or one filesystem of a host or a guest. */
export interface Store {
  resource: Resource;
  /** Which of several: its mount path where that may be shown, or else `main` or a number. */
  filesystem: string | undefined;
  percent: number | undefined;
  /** Pulse keeps the history of one filesystem of a resource. */
  hasHistory: boolean;
}

/** The fleet's stores and hosts' filesystems, or those of one resource and what runs on it. Fullest first. */
export async function findStores(survey: Survey, resourceId: string | undefined): Promise<Store[]> {
  const resources = await (resourceId === undefined ? ofFleet(survey) : ofOne(survey, resourceId));
  return resources
    .flatMap((resource) => storesOf(resource, survey.show.reveals))
    .sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
}

function isStorage({ type }: Resource): boolean {
  return type === "storage" || type === "ceph";
}

async function ofFleet(survey: Survey): Promise<Resource[]> {
  return (await survey.inventory()).all.filter((resource) => isStorage(resource) || isHost(resource));
}

async function ofOne(survey: Survey, resourceId: string): Promise<Resource[]> {
  const only = await survey.resolve(resourceId, { fresh: true });
  if (isStorage(only) || isGuest(only) || only.localOnly) return [only];
  const inventory = await survey.inventory();
  const parts = inventory.all.filter(
    (part) =>
      part.id !== only.id && (isStorage(part) || isHost(part) || isGuest(part)) && inventory.isWithin(part, only),
  );
  return [only, ...parts];
}

function storesOf(resource: Resource, reveals: boolean): Store[] {
  const { disk, filesystems } = resource;
  const distance = ({ free = 0 }: { free: number | undefined }): number => Math.abs(free - (disk?.free ?? 0));
  const [main] = filesystems.filter(({ total }) => total === disk?.total).sort((a, b) => distance(a) - distance(b));
  const others = filesystems.filter((filesystem) => filesystem !== main);
  const label = (mount: string | undefined, otherwise: string): string => (reveals && mount) || otherwise;
  const first = {
    resource,
    filesystem: others.length > 0 ? label(main?.mount, "main") : undefined,
    // The history counts reserved blocks, as a filesystem's own figure does.
    percent: (main ?? disk)?.percent,
    hasHistory: !resource.localOnly && (disk !== undefined || !isHost(resource)),
  };
  const rest = others.map(({ mount, percent }, index) => ({
    resource,
    filesystem: label(mount, String(index + 2)),
    percent,
    hasHistory: false,
  }));
  return disk || rest.length === 0 ? [first, ...rest] : rest;
}

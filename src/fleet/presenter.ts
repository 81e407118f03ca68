import { isIP } from "node:net";
import type { Clock } from "../base/clock.ts";
import { unlessEmpty } from "../base/lists.ts";
import { clip } from "../base/text.ts";
import { isCanonicalId } from "../pulse/resource-directory.ts";
import { span } from "./figures.ts";
import type { Subject } from "./inventory.ts";
import type { Resource } from "./resource.ts";
import { ownerName } from "./source-ids.ts";

const MAX_TEXT = 300;
const MAX_ADDRESSES = 4;
const URL_IN_TEXT = /\b[a-z]{2,8}:\/\/[^\s"')]*/gi;
const IPV4 = /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?\b/g;
const MAYBE_IPV6 = /(?<!\w)[\da-f]{0,4}(?::[\da-f]{0,4}){2,8}(?:(?:\.\d{1,3}){3})?(?!\w)/gi;
const MAC = /\b[\da-f]{2}(?:[:-][\da-f]{2}){5}\b/gi;
/** A device's name is no mount path, and says which disk to pull. Nor is one of Pulse's routes. */
const PATH = /(?:(?<=^|[\s('"`[=:,])\/(?!dev\/|api\/|\s)|\b[a-z]:\\|\\\\)[^\s)'"`\],;]*/gi;

/** How a result names a resource. Of a subject that is no resource, some of it is unknown. */
export interface Identity {
  id?: string | undefined;
  name?: string | undefined;
  type?: string | undefined;
  status?: string;
  host?: string | undefined;
  /** The age of its readings, when they are old. */
  staleFor?: string | undefined;
  vmid?: string | undefined;
  addresses?: string[] | undefined;
}

export interface Load {
  cpuPercent: number | undefined;
  memoryPercent: number | undefined;
  diskPercent: number | undefined;
}

/** Decides what of a resource, and of Pulse's words, goes into a result. */
export class Presenter {
  constructor(
    readonly reveals: boolean,
    private readonly clock: Clock,
  ) {}

  identity({ id, name, type, status, host, staleSince, row }: Resource): Identity {
    const identity = { id, name, type, status, host, staleFor: this.age(staleSince) };
    if (!this.reveals) return identity;
    const addresses = row.availability?.address ? [row.availability.address] : (row.identity?.ipAddresses ?? []);
    return { ...identity, vmid: row.proxmox?.vmid, addresses: unlessEmpty(addresses.slice(0, MAX_ADDRESSES)) };
  }

  /** A source id is a platform id, and no tool would take it. */
  stranger({ id, name, type }: Subject): Identity {
    return { id: id && isCanonicalId(id) ? id : undefined, name: name && this.text(ownerName(name), 100), type };
  }

  load({ usage }: Resource): Load {
    return { cpuPercent: usage.cpu, memoryPercent: usage.memory, diskPercent: usage.disk };
  }

  age(time: number | undefined): string | undefined {
    return time === undefined ? undefined : span(this.clock.now() - time);
  }

  /** A message of Pulse's, short, and without the addresses and paths in it. */
  text(message: string, length = MAX_TEXT): string {
    const start = message.slice(0, 4 * MAX_TEXT);
    if (this.reveals) return clip(start, length);
    const withheld = start
      .replace(URL_IN_TEXT, "[address]")
      .replace(MAYBE_IPV6, (word) => (isIP(word) || isIP(word.replace(/:\d*$/, "")) ? "[address]" : word))
      .replace(MAC, "[address]")
      .replace(IPV4, "[address]")
      .replace(PATH, "[path]");
    return clip(withheld, length);
  }
}

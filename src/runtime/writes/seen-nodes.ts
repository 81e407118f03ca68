import { Failure, invalidArguments } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";

const MAX_LISTS = 16;
const MAX_NODES = 2000;
const POSITION = /^([a-z]+)-(\d+)$/;
const NAME = /^([a-z]+):/;
const LIST_AGAIN = "Call list_nodes, and use the id that it shows now.";
const WITHOUT_LIST = "This token cannot list the nodes, so give nodeId as type:name, such as pve:old-nuc.";

/**
 * A node's id, such as `pve-0`, is its position in a list, so removing a node changes what later ids mean. This
 * remembers what each id meant when the client last saw the list.
 *
 * Some clients open a new session for every call, so the process keeps one of these for all its clients together. A
 * client that has not listed the nodes is held to that one.
 */
export class SeenNodes {
  /** The lists that the client has seen, oldest first. A call is checked against what was seen before it arrived. */
  private readonly lists: { at: number; nodes: JsonObject[] }[] = [];
  /**
   * For each type of node, the lowest position that was removed since the last listing. The check falls back on this
   * when the current list cannot be read.
   */
  private shiftedFrom = new Map<string, number>();

  private wasListed = false;

  constructor(private readonly everyone?: SeenNodes) {}

  noteListed(nodes: JsonObject[], at: number): void {
    this.everyone?.noteListed(nodes, at);
    this.wasListed = true;
    this.lists.push({ at, nodes: identities(nodes) });
    // The oldest list is always kept and the second is dropped. A call that has waited long is then checked against a
    // list that is too old, never one that the client saw only later.
    if (this.lists.length > MAX_LISTS) this.lists.splice(1, 1);
    this.shiftedFrom = new Map();
  }

  /** `time` is when the call that removed the node arrived. */
  noteRemoved(id: string, time: number): void {
    this.everyone?.noteRemoved(id, time);
    // The client keeps the list that it was held to. Otherwise a later listing by another would excuse a repeat.
    const borrowed = this.ownListBy(time) ? undefined : this.everyone?.ownListBy(time);
    if (borrowed) this.lists.unshift({ at: -Infinity, nodes: borrowed });
    // A node that is removed by name, as in `pve:old`, may have had any position.
    const [, type, position = 0] = POSITION.exec(id) ?? NAME.exec(id) ?? [];
    if (type) this.shiftedFrom.set(type, Math.min(Number(position), this.shiftedFrom.get(type) ?? Infinity));
  }

  /** Records the client's own change to a node's name or host, so that it is not mistaken for another node. */
  noteUpdated(id: string, { name, host }: JsonObject): void {
    this.everyone?.noteUpdated(id, { name, host });
    const latest = this.lists.at(-1);
    const node = latest && findNode(latest.nodes, id);
    if (node)
      latest.nodes = latest.nodes.with(latest.nodes.indexOf(node), {
        ...node,
        name: name ?? node.name,
        host: host ?? node.host,
      });
  }

  /**
   * Returns the node that `id` means now. Throws `node_id_stale` if the id meant another node in the last list that the
   * client had seen by `time`.
   */
  check(id: string, time: number, current: JsonObject[] | undefined): JsonObject | undefined {
    if (!current) {
      if (this.hasShifted(id)) throw stale(id, "a node before it was removed", WITHOUT_LIST);
      return undefined;
    }
    const listed = identities(current);
    const before = this.listHeldTo(time, listed);
    const [meant, now] = [findNode(before, id), findNode(listed, id)];
    if (!meant && !now) return undefined;
    if (meant && now && isSameNode(meant, before, now, listed)) return now;
    throw stale(id, `it meant ${label(meant)}, and now means ${label(now)}`);
  }

  /** Throws if `id` is a position that no list of this process has shown, so that it may date from before a restart. */
  checkWasListed(id: string): void {
    if (POSITION.test(id) && !(this.everyone ?? this).wasListed)
      throw stale(id, "it may mean another node than when it was last listed");
  }

  private hasShifted(id: string): boolean {
    const [, type = "", position] = POSITION.exec(id) ?? [];
    return Number(position) >= (this.shiftedFrom.get(type) ?? Infinity) || this.everyone?.hasShifted(id) === true;
  }

  private listHeldTo(time: number, current: JsonObject[]): JsonObject[] {
    const seen = this.ownListBy(time) ?? this.everyone?.listHeldTo(time, current);
    if (seen) return seen;
    // If nobody has listed the nodes, the list at the time of the first write counts as seen.
    this.lists.unshift({ at: -Infinity, nodes: current });
    return current;
  }

  private ownListBy(time: number): JsonObject[] | undefined {
    return this.lists.findLast(({ at }) => at <= time)?.nodes;
  }
}

/** Pulse reads "pve-0 (old)" as pve-0. The check above would not recognise that id, so it is refused. */
export function checkSpelling(id: string): void {
  if (id.includes("-") && !id.includes(":") && !POSITION.test(id))
    throw invalidArguments("nodeId takes an id exactly as list_nodes gives it, such as pve-0.");
}

/** Reduces a list of nodes to the fields that identify them. */
function identities(nodes: JsonObject[]): JsonObject[] {
  // The text is copied, because a slice of a string keeps the whole string in memory.
  const kept = (value: unknown): string | undefined =>
    typeof value === "string" ? structuredClone(clip(value, 300)) : undefined;
  return nodes
    .slice(0, MAX_NODES)
    .map(({ id, type, name, host }) => ({ id: kept(id), type: kept(type), name: kept(name), host: kept(host) }));
}

function findNode(nodes: JsonObject[], id: string): JsonObject | undefined {
  const [, type, position] = POSITION.exec(id) ?? [];
  const wanted = type ? `${type}-${Number(position)}` : id;
  return nodes.find((node) => node.id === wanted || `${node.type}:${node.name}` === wanted);
}

/** A node with a new name is still the same if no other node has its host, and likewise with a new host. */
function isSameNode(meant: JsonObject, before: JsonObject[], now: JsonObject, current: JsonObject[]): boolean {
  const shared = ["name", "host"].filter((field) => meant[field] === now[field]);
  const isUnique = (field: string, nodes: JsonObject[]): boolean =>
    nodes.filter((node) => node.type === now.type && node[field] === now[field]).length === 1;
  return shared.length === 2 || shared.some((field) => isUnique(field, before) && isUnique(field, current));
}

export function label(node: JsonObject | undefined): string {
  return node ? JSON.stringify(clip(String(node.name), 80)) : "no node";
}

export function stale(id: string, cause: string, advice = LIST_AGAIN): Failure {
  return new Failure(
    "node_id_stale",
    `Node ids are list positions, and ${clip(id, 40)} is out of date: ${cause}. Nothing was sent. ${advice}`,
  );
}

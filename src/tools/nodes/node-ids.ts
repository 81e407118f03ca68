import { Failure, invalidArguments } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";

const POSITION = /^([a-z]+)-(\d+)$/;

/** Node ids are list positions. This remembers what each meant when the client last saw the list. */
export class NodeIds {
  private seen: JsonObject[] | undefined;
  /** By type, the lowest position removed since. It is all there is to go on where the list cannot be read. */
  private shiftedFrom = new Map<string, number>();

  noteListed(nodes: JsonObject[]): void {
    this.seen = nodes;
    this.shiftedFrom = new Map();
  }

  noteRemoved(id: string): void {
    const [, type, position] = POSITION.exec(id) ?? [];
    if (type) this.shiftedFrom.set(type, Math.min(Number(position), this.shiftedFrom.get(type) ?? Infinity));
  }

  noteUpdated(id: string, { name, host }: JsonObject): void {
    const node = this.seen && findNode(this.seen, id);
    this.seen = this.seen?.map((other) =>
      other === node ? { ...node, name: name ?? node.name, host: host ?? node.host } : other,
    );
  }

  /** What the client has seen up to now. A list that it gets later cannot excuse an earlier call. */
  snapshot(): JsonObject[] | undefined {
    return this.seen;
  }

  /** The node that `id` means now. Throws `node_id_stale` if that is not the one that it meant in `seen`. */
  check(id: string, seen: JsonObject[] | undefined, current: JsonObject[] | undefined): JsonObject | undefined {
    if (!current) {
      const [, type = "", position] = POSITION.exec(id) ?? [];
      if (Number(position) >= (this.shiftedFrom.get(type) ?? Infinity)) throw stale(id, "a node before it was removed");
      return undefined;
    }
    // A client that never listed is held to the list as it stood at its first write.
    this.seen ??= current;
    const before = seen ?? this.seen;
    const [meant, now] = [findNode(before, id), findNode(current, id)];
    if (meant && now ? isSameNode(meant, before, now, current) : meant === now) return now;
    throw stale(id, `it meant ${label(meant)}, and now means ${label(now)}`);
  }
}

/** Pulse reads "pve-0 (old)" as pve-0, which would take it past the check. */
export function checkSpelling(id: string): void {
  if (id.includes("-") && !id.includes(":") && !POSITION.test(id))
    throw invalidArguments("nodeId takes an id exactly as list_nodes gives it, such as pve-0.");
}

function findNode(nodes: JsonObject[], id: string): JsonObject | undefined {
  const [, type, position] = POSITION.exec(id) ?? [];
  const wanted = type ? `${type}-${Number(position)}` : id;
  return nodes.find((node) => node.id === wanted || `${node.type}:${node.name}` === wanted);
}

/** A node stays the same through a new name or a new host, if the other one is its alone. */
function isSameNode(meant: JsonObject, before: JsonObject[], now: JsonObject, current: JsonObject[]): boolean {
  const shared = ["name", "host"].filter((field) => meant[field] === now[field]);
  const isUnique = (field: string, nodes: JsonObject[]): boolean =>
    nodes.filter((node) => node.type === now.type && node[field] === now[field]).length === 1;
  return shared.length === 2 || shared.some((field) => isUnique(field, before) && isUnique(field, current));
}

function label(node: JsonObject | undefined): string {
  return node ? JSON.stringify(clip(String(node.name), 80)) : "no node";
}

function stale(id: string, cause: string): Failure {
  return new Failure(
    "node_id_stale",
    `Node ids are list positions, and ${clip(id, 40)} has changed: ${cause}. Nothing was sent. Call list_nodes, and use the id that it shows now.`,
  );
}

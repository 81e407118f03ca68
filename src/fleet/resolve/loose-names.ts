// How people and models really type a name. These rules serve reads and searches. A write needs the name itself.

import { distinct } from "../../base/lists.ts";
import { nearest } from "../../base/text.ts";
import { GROUP_TYPES } from "../model/groups.ts";
import { hasVmid, isSpeltLike, nameContains, vmidIn, wordsOf } from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { typesCalled } from "./words.ts";

const MAX_NEAREST = 5;
/** Longer text is no name with a few words around it, and would take long to try in every way. */
const MAX_WORDS = 10;
const MAX_QUALIFIERS = 3;

/** The resources in `pool` that the text may mean. The first rule that finds any decides. */
export function looseMatches(text: string, pool: Resource[], qualifiersLeft = MAX_QUALIFIERS): Resource[] {
  const vmid = vmidIn(text);
  if (vmid) return pool.filter((resource) => hasVmid(resource, vmid));
  const mayBeQualified = qualifiersLeft > 0 && wordsOf(text).length <= MAX_WORDS;
  const readings = mayBeQualified ? readingsOf(text) : [];
  return firstFound([
    () => speltLike(text, pool),
    () => groupsOfType(text, pool),
    // "service blog" is the service called blog, before it is part of the name "Check of the blog service".
    ...readings.map((reading) => () => speltLike(reading.name, pool).filter(reading.fits)),
    () => pool.filter(({ name }) => nameContains(name, text)),
    ...readings.map((reading) => () => looseMatches(reading.name, pool.filter(reading.fits), qualifiersLeft - 1)),
  ]);
}

function speltLike(text: string, pool: Resource[]): Resource[] {
  return pool.filter((resource) => namesOf(resource).some((name) => isSpeltLike(name, text)));
}

/** The resources whose names are nearest to a text that matches none, the nearest first. */
export function nearestResources(text: string, pool: Resource[]): Resource[] {
  const found: Resource[] = [];
  let names = distinct(pool.map(({ name }) => name));
  while (found.length < MAX_NEAREST) {
    const next = nearest(text, names);
    if (next === undefined) break;
    found.push(...pool.filter(({ name }) => name === next));
    names = names.filter((name) => name !== next);
  }
  return found.slice(0, MAX_NEAREST);
}

function firstFound(rules: (() => Resource[])[]): Resource[] {
  for (const rule of rules) {
    const found = rule();
    if (found.length > 0) return found;
  }
  return [];
}

/** A Proxmox node also answers to the name of Pulse's connection to it, unless that is its cluster's. */
function namesOf(resource: Resource): string[] {
  const { name, links, row } = resource;
  if (!isShown(resource)) return [name];
  const connection = isHost(resource) && !row.proxmox?.clusterName ? links.proxmox.instance : undefined;
  return distinct([name, connection, ...links.hostNames]);
}

/** "The cluster" means a cluster, and not whatever has that word in its name. */
function groupsOfType(text: string, pool: Resource[]): Resource[] {
  const types = typesCalled(text);
  return types.some((type) => GROUP_TYPES.includes(type)) ? pool.filter(({ type }) => types.includes(type)) : [];
}

/** A way to read a text as a name, and what the rest of the text says of the resource. */
interface Reading {
  name: string;
  fits(resource: Resource): boolean;
}

function readingsOf(text: string): Reading[] {
  const readings: Reading[] = [];
  const add = (name: string | undefined, qualifier?: string): void => {
    if (name?.trim()) readings.push({ name: name.trim(), fits: fitting(qualifier) });
  };
  // "the wiki"
  add(/^(?:the|my|our) (.+)/i.exec(text)?.[1]);
  // "wiki on pve1", "wiki@pve1" and "wiki (pve1)"
  const [, name, place] = /^(.+?)(?: on | in |@| ?\()([^()]+)\)?$/i.exec(text) ?? [];
  add(name, place);
  // "pve1/wiki", "deployment/blog" and "lxc: wiki"
  const [, prefix, rest] = /^(.+?)[/:](.+)/.exec(text) ?? [];
  add(rest, prefix);
  // "VM wiki" and "wiki docker container"
  const words = text.split(/\s+/);
  for (const length of [2, 1]) {
    const [head, tail] = [words.slice(0, length).join(" "), words.slice(-length).join(" ")];
    if (typesCalled(head).length > 0) add(words.slice(length).join(" "), head);
    if (typesCalled(tail).length > 0) add(words.slice(0, -length).join(" "), tail);
  }
  // "wiki.example.com", whose first label must be the whole name.
  const label = /^([a-z][\w-]*)(?:\.[\w-]+)+\.?$/i.exec(text)?.[1];
  if (label) readings.push({ name: label, fits: (resource) => isSpeltLike(resource.name, label) });
  return readings;
}

/** A qualifier is a resource's type, its VMID, or where it is. */
function fitting(qualifier: string | undefined): Reading["fits"] {
  if (qualifier === undefined) return () => true;
  const types = typesCalled(qualifier);
  const vmid = vmidIn(qualifier.trim());
  return (resource) => {
    const { type, host, row, links } = resource;
    const places = [host, row.parentName, links.proxmox.node, row.proxmox?.clusterName, row.kubernetes?.namespace];
    const isThere = isShown(resource) && places.some((place) => isSpeltLike(place, qualifier));
    return types.includes(type) || hasVmid(resource, vmid) || isThere;
  };
}

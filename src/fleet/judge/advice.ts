// What to do about a problem.

import { checkById } from "../checks/catalogue.ts";
import { isNotable } from "../checks/symptom.ts";
import type { Resource } from "../model/resource.ts";
import { shorten, unlessMasked } from "../present/redact.ts";
import type { Problem } from "./problem.ts";

const MAX_RECOMMENDATION = 200;
/** Quoting cannot keep a name from being read as an option, nor a backtick or a line break from ending the command. */
const CANNOT_BE_QUOTED = /^-|[`\p{C}]|^.{101}/su;

/** One sentence, with a command that changes nothing where there is a usual one. */
export function nextStep({ topic, symptoms, resource, findings, members }: Problem): string {
  const recommendation = symptoms.every(({ finding, isAside }) => finding || isAside) && findings[0]?.recommendation;
  if (recommendation) return shorten(recommendation, MAX_RECOMMENDATION);
  // What is only minor has nothing to say on a real fault that it has joined.
  const weighty = symptoms.some(isNotable) ? symptoms.filter(isNotable) : symptoms;
  const adviser = weighty.find(({ advice, follows, isAside }) => advice && !follows && !isAside);
  const check = checkById(topic.check);
  const usual = { next: check.next, command: (resource && check.commandFor?.(resource)) ?? check.command };
  const { next, command } = adviser?.advice ?? usual;
  const subject = members ? undefined : (adviser?.resource ?? resource);
  const filled = command && subject && fillCommand(command, namesOf(subject, topic.check));
  // A command in which an address or a path is masked would not run.
  return filled ? unlessMasked(`${next}: \`${filled}\`.`, `${next}.`) : `${next}.`;
}

/** The names that a command may use. One that the resource lacks leaves the command out. */
function namesOf({ name, type, row, links }: Resource, check: string): Record<string, string | undefined> {
  // An alert about a container that has gone is told under its host, and a workload's under whichever part is listed.
  const isOfItsType = !check.startsWith("container.") || type === "app-container";
  return {
    name: isOfItsType
      ? row.kubernetes?.nodeUid && type !== "pod"
        ? (row.kubernetes.nodeName ?? name)
        : name
      : undefined,
    engine: row.docker?.runtime === "podman" ? "podman" : "docker",
    namespace: row.kubernetes?.namespace,
    kind: type === "k8s-event" ? undefined : type.replace(/^k8s-/, "").replaceAll("-", ""),
    pool: links.pool,
    device: row.physicalDisk?.devPath?.replace(/^(?!\/)/, "/dev/"),
  };
}

function fillCommand(command: string, names: Record<string, string | undefined>): string | undefined {
  let isUsable = true;
  const filled = command.replace(/\{(\w+)\}/g, (_, key: string) => {
    const name = names[key] ?? "";
    if (name === "" || CANNOT_BE_QUOTED.test(name)) isUsable = false;
    return /^[\w./:@+-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  });
  return isUsable ? filled : undefined;
}

// A check is an entry in the catalogue: a table of rules, and a pure function that says which of them apply.

import type { BackupFaults } from "../analysis/backups/examine.ts";
import type { Capacity } from "../analysis/forecast/capacity.ts";
import type { Alert, Finding, OwnAlert } from "../model/alert.ts";
import type { AlertSettings, MutedIds } from "../model/alert-settings.ts";
import type { ReplicationJob } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Silencers } from "../model/silencers.ts";
import type { FailingSource } from "../model/sources.ts";
import { applyRule, type Facts, type Rule, type Sign } from "./rule.ts";
import type { Advice, Effect, Kind, Symptom, Topic } from "./symptom.ts";

/** What a check can need beside the inventory. */
interface Needs {
  alerts: Alert[];
  ownAlerts: OwnAlert[];
  findings: Finding[];
  settings: AlertSettings;
  sources: FailingSource[];
  backups: BackupFaults;
  replication: ReplicationJob[];
  history: Capacity;
}
export type Need = keyof Needs;

/** All that was read for one judgement. What could not be read, or was not asked for, is absent. */
export type Reads = { [Name in Need]?: Needs[Name] | undefined } & {
  /** It may hold only a part of the fleet. */
  inventory: Inventory;
  now: number;
  /** The resources that the user has told Pulse to keep quiet about. */
  mutedIds?: MutedIds | undefined;
  /** Present along with `settings`. */
  silencers?: Silencers | undefined;
};

/** Makes the sign of one of the check's rules. `rest` is for what the rule's entry cannot know, such as `since`. */
export type Found<Name extends string> = Record<Name, (facts?: Facts, rest?: Partial<Sign>) => Sign | undefined>;

export type Context<Name extends string = string, Limit extends string = string, Needed extends Need = never> = Reads &
  Pick<Needs, Needed> & { found: Found<Name>; limits: Record<Limit, number> };

export type Signs = Sign | undefined | false | Signs[];

interface Entry<Name extends string, Limit extends string, Needed extends Need> extends Advice {
  /** Users store this, so it never changes. */
  id: string;
  /** The fault in a few words. */
  title: string;
  /** Where Pulse fills the fields that it rests on, and what they hold. */
  evidence?: string;
  kind: Kind;
  /** Without these, a symptom has the effects of the check that it is reported as. */
  effects?: Effect[];
  /** If one of these could not be read, the check does not run. */
  needs?: Needed[];
  /** Pulse's kinds of alert, and Patrol's categories of finding, that tell of the same fault. */
  alerts?: string[];
  findings?: string[];
  /** Each name says its unit. The conditions read them, and the manual prints them. */
  limits?: Record<Limit, number>;
  rules: Record<Name, Rule>;
  /** Pulse's status takes no account of this fault, so the fault cannot be the reason for that status. */
  besideStatus?: true;
  /** It is no problem now, but belongs in an account of backups. */
  remark?: true;
  /** For a fault that explains those of other resources: the words that go before their names. */
  affects?: string;
  /** The fault that a resource's symptoms are of. By default it is this check, for that resource. */
  topic?(resource: Resource, inventory: Inventory, part?: string): Topic;
  /** Takes the place of `command`, where the usual one differs from one platform to the next. */
  commandFor?(resource: Resource): string | undefined;
  explainedBy?(resource: Resource, inventory: Inventory): Topic[];
  /** Why one of its `alerts` tells of no fault, where the rows show that. The alert is then only minor. */
  refutes?(alert: Alert, resource: Resource, inventory: Inventory): string | undefined;
  /** The resources that it is about. */
  on?(resource: Resource): boolean;
  /** Judges one of those resources. `earlier` is what the checks before it in the catalogue found on that resource. */
  find?(resource: Resource, context: Context<Name, Limit, Needed>, earlier: Symptom[]): Signs;
  /** For a check of Pulse's other records, such as backups. Each sign names its `resource` or its `topic`. */
  search?(context: Context<Name, Limit, Needed>): Signs;
}

export interface Check extends Entry<string, string, Need> {
  found: Found<string>;
}

export function defineCheck<Name extends string, Limit extends string = never, Needed extends Need = never>(
  entry: Entry<Name, Limit, Needed>,
): Check {
  const makers = Object.entries<Rule>(entry.rules).map(([name, rule]): [string, Found<string>[string]] => [
    name,
    (facts = {}, rest = {}) => {
      const sign = applyRule(name, rule, facts);
      return sign && { ...sign, ...rest };
    },
  ]);
  return { ...(entry as Entry<string, string, Need>), found: Object.fromEntries(makers) };
}

export function flatten(signs: Signs): Sign[] {
  if (!signs) return [];
  return Array.isArray(signs) ? signs.flatMap(flatten) : [signs];
}

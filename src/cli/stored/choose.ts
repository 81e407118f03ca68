import type { Log } from "../../base/log.ts";
import { CliError, FAILED, usageError } from "../cli-error.ts";
import { expectsTls, givenAddress } from "../config/connection.ts";
import { readEnvironment } from "../config/environment.ts";
import { DEFAULT_TOKEN_ENV, type Options } from "../config/options.ts";
import { pasted, pastedAddress } from "../config/pasted.ts";
import type { Invocation } from "../program.ts";
import { thisMachine } from "../setup/machine.ts";
import { damagedConnection, labelOf, readStoredConnections, type StoredConnection } from "./connection-files.ts";
import { conflicts, identityOf, inherit, summaryOf } from "./inherit.ts";

type CommandOptions = Invocation["options"];

const NONE_STORED = "No connection is stored. Run pulse-mcp setup, and later commands will need no token or address.";

/**
 * Gives a command for people the connection that `setup` stored, unless it has a token of its own. If no stored
 * connection is for the address that it was given, it says so and leaves the options as they are.
 */
export function withStoredConnection(given: CommandOptions, log: Log): CommandOptions {
  const wanted = pasted(given.connection)?.toLowerCase();
  if (!needsStoredConnection(given, wanted)) return given;

  const machine = thisMachine();
  const { connections, damaged } = readStoredConnections(machine);
  const named = wanted ? connections.filter((stored) => namesOf(stored).includes(wanted)) : connections;
  // Passing over a damaged file could choose another Pulse, or fewer guards, than the user expects.
  if (damaged[0] && !(wanted && named.length > 0)) throw damagedConnection(damaged[0]);
  if (connections.length === 0) {
    if (wanted) throw new CliError(NONE_STORED);
    log(NONE_STORED);
    return given;
  }
  const refusal = (message: string, listed: StoredConnection[]): CliError =>
    new CliError(message, FAILED, choicesAmong(listed, connections));
  if (named.length === 0) throw refusal("--connection names none of the stored connections, which are:", connections);

  const environment = readEnvironment(given);
  const address = givenAddress(given, environment);
  const atAddress = named.filter((stored) => address === undefined || isAddressOf(stored, address));
  if (atAddress.length === 0) {
    const variable = environment("PULSE_BASE_URL") ? "PULSE_BASE_URL" : "PULSE_API_URL";
    const source = given.baseUrl ? "--base-url" : variable;
    const stored = [...new Set(named.map((each) => each.address))].join(" and ");
    const advice = `A stored token goes only to its own address, which is ${stored}, and ${source} names another.`;
    if (wanted) throw new CliError(`${advice} Leave ${source} out, or run pulse-mcp setup for that address.`);
    log(advice);
    return given;
  }

  const [chosen, ...others] = distinct(agreeingWith(given, atAddress));
  if (!chosen) {
    const flags = [...new Set(atAddress.flatMap((stored) => conflicts(stored, given)))].join(" and ");
    throw new CliError(
      `The stored connection keeps its own settings, and ${flags} would change them. Leave that out, run pulse-mcp setup again with it, or give a token.`,
    );
  }
  if (others.length > 0)
    throw refusal("Several connections are stored. Choose one by adding its flag to the command:", [chosen, ...others]);
  log(`Using the connection that setup stored for ${labelOf(chosen)}: ${summaryOf(chosen)}.`);
  return inherit(chosen, given, address);
}

function needsStoredConnection(given: Options, wanted: string | undefined): boolean {
  // Someone who names a variable for the token wants that token, even if the variable turns out to be empty.
  const hasOwnSource = Boolean(given.demo || given.tokenFile || given.tokenEnv);
  if (wanted && hasOwnSource)
    throw usageError("--connection brings its own token. Leave out --token-file, --token-env and --demo.");
  if (wanted) return true;
  return !hasOwnSource && readEnvironment(given)(DEFAULT_TOKEN_ENV) === undefined;
}

function namesOf(stored: StoredConnection): string[] {
  return [labelOf(stored), stored.client, stored.name, stored.id].map((name) => name.toLowerCase());
}

function isAddressOf({ address, options }: StoredConnection, typed: string): boolean {
  return pastedAddress(typed, expectsTls(options)).baseUrl === address;
}

/** The connections that the flags do not contradict. One that was stored for the given `--org` is preferred. */
function agreeingWith(given: Options, connections: StoredConnection[]): StoredConnection[] {
  const agreeing = connections.filter((stored) => conflicts(stored, given).length === 0);
  const forOrg = agreeing.filter(({ options }) => given.org !== undefined && options.org === given.org);
  return forOrg.length > 0 ? forOrg : agreeing;
}

function distinct(connections: StoredConnection[]): StoredConnection[] {
  const identities = connections.map(identityOf);
  return connections.filter((_, index) => identities.indexOf(identities[index] as string) === index);
}

/** One line for each of `listed`, with the flag that chooses it and no other among `all`. */
function choicesAmong(listed: StoredConnection[], all: StoredConnection[]): string[] {
  return listed.map((stored) => {
    const label = labelOf(stored);
    const isAmbiguous = all.some((other) => other !== stored && namesOf(other).includes(label.toLowerCase()));
    return `--connection ${isAmbiguous ? stored.id : label}  ${summaryOf(stored)}`;
  });
}

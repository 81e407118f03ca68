import { listedWords } from "../../base/text.ts";
import { usageError } from "../cli-error.ts";
import { parseUrl } from "./pasted.ts";

const MAX_PORT = 65535;

export interface ListenAddress {
  /** The host as a URL spells it, with brackets around an IPv6 address. */
  host: string;
  port: number;
}

/** Reads `PORT`, `HOST:PORT`, or the URL that clients are given. Without a host, it listens only on loopback. */
export function listenAddress(value: string, flag: string): ListenAddress {
  const [, given, port] = /^(?:http:\/\/)?(?:(\[[\da-f:.]+\]|[\w.-]*):)?(\d+)(?:\/(?:mcp\/?)?)?$/i.exec(value) ?? [];
  const host = parseUrl(`http://${given || "127.0.0.1"}`)?.hostname;
  if (!host || !(Number(port) <= MAX_PORT))
    throw usageError(`${flag} takes PORT or HOST:PORT, such as 8765, 0.0.0.0:8765 or [::1]:8765.`);
  return { host, port: Number(port) };
}

/** Reads a list of host names. A scheme or a port on a name is ignored. */
export function hostNames(value: string, flag: string): string[] {
  return listedWords(value).map((word) => {
    const name = parseUrl(word.includes("://") ? word : `http://${word}`)?.hostname;
    if (!name || name.includes("*"))
      throw usageError(`${flag} takes whole host names, separated by commas, such as mcp.example.com.`);
    return name;
  });
}

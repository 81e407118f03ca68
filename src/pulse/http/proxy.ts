import { BlockList, isIP } from "node:net";
import { listedWords } from "../../base/text.ts";
import type { ProxySettings } from "./connection.ts";

export function isLoopback(url: URL): boolean {
  return /^(localhost\.?|.+\.localhost|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(url.hostname);
}

/** The proxy for `url`, by the rules of Go's `net/http`, on which existing configurations rely. */
export function proxyFor(url: URL, settings: ProxySettings): string | undefined {
  const proxy = url.protocol === "https:" ? settings.https : settings.http;
  if (!proxy || isLoopback(url)) return undefined;
  return listedWords(settings.bypass).some((entry) => bypasses(entry, url)) ? undefined : proxy;
}

function bypasses(entry: string, url: URL): boolean {
  const host = unbracket(url.hostname);
  if (entry === "*" || entry === host) return true;
  if (entry.includes("/")) return inSubnet(host, entry);
  const [, name = "", port] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = unbracket(name).replace(/^\*(?=\.)/, "");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inSubnet(host: string, cidr: string): boolean {
  const [network = "", bits = ""] = cidr.split("/");
  const version = isIP(host);
  const prefix = /^\d+$/.test(bits) ? Number(bits) : Infinity;
  if (version === 0 || version !== isIP(network) || prefix > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, prefix, family);
  return subnet.check(host, family);
}

function unbracket(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

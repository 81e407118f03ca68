import { isIP } from "node:net";
import type { Connection } from "../../pulse/http/connection.ts";

const URL_HOST = /(?<=:\/\/)(\[[^\]/]*\]|[^\s/:]*[^\s/:.,)])/g;
const MAYBE_IP_ADDRESS = /\b\d{1,3}(\.\d{1,3}){3}\b|(?<![\w:.])[\da-f]*:[\da-f:]+/gi;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1\]?(:\d+)?)$/;

/** Takes secrets, host names, addresses and quoted paths out of a line that may go into a public report. */
export function anonymise(text: string, connection?: Connection): string {
  const hide = (host: string): string => (LOOPBACK.test(host) ? host : "<host>");
  const addresses = [connection?.baseUrl, connection?.proxy.http, connection?.proxy.https];
  const hosts = addresses.flatMap((address) => (address && URL.canParse(address) ? [new URL(address).hostname] : []));
  const general = (connection?.secrets.mask(text) ?? text)
    .replace(URL_HOST, hide)
    .replace(MAYBE_IP_ADDRESS, (word) => (isIP(word) || isIP(word.replace(/:\d+$/, "")) ? hide(word) : word))
    .replace(/'[/\\A-Z][^'/\\]*[/\\][^']*'/g, "<path>");
  return general.replace(/\w(?:[\w.-]*\w)?/g, (word) => (hosts.includes(word) ? hide(word) : word));
}

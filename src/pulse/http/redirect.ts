import { Failure } from "../../base/failure.ts";
import type { Secrets } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import { headerOf, type ResponseHead } from "./exchange.ts";

export function isRedirect(head: ResponseHead): boolean {
  return head.status >= 300 && head.status < 400 && headerOf(head, "location") !== undefined;
}

/**
 * The base URL at which to ask for `route` again. Throws unless that is the same address over HTTPS,
 * so that no secret goes anywhere new.
 */
export function followRedirect(
  head: ResponseHead,
  baseUrl: string,
  route: string,
  mayFollow: boolean,
  secrets: Secrets,
): string {
  const from = new URL(baseUrl + route);
  const location = headerOf(head, "location") ?? "";
  const to = URL.canParse(location, from.href) ? new URL(location, from) : from;
  const routePath = route.replace(/\?.*/, "");
  const sameRoute = to.pathname.endsWith(routePath);
  const moved = to.origin + (sameRoute ? to.pathname.slice(0, -routePath.length) : "");
  const upgrade = from.protocol === "http:" && to.protocol === "https:" && to.hostname === from.hostname;
  if (mayFollow && upgrade && to.pathname === from.pathname) return moved;

  // The query of a login page may hold a session, so it is never shown.
  const shown = clip(secrets.mask(sameRoute ? moved : to.origin + to.pathname), 300);
  const fix = sameRoute
    ? `If that is your Pulse, set --base-url ${shown}`
    : "If that is a login page, pass the proxy's credentials with --header-env; otherwise correct --base-url.";
  throw new Failure(
    "redirected",
    `The request was redirected to ${shown} (HTTP ${head.status}), and was not sent there. ${fix}`,
    {
      status: head.status,
      details: { url: shown },
    },
  );
}

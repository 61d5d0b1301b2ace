import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { buildConnector } from "undici";
import { refuseFields } from "../wire/refusals.ts";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const CONNECT_TIMEOUT_MS = 10_000;

class AddressRefused extends Error {
  readonly code = "ADDRESS_REFUSED";
}

/** Keeps webhooks to public addresses and the ranges that the operator allows. */
export class AddressGuard {
  readonly #allowed: ReturnType<typeof ipaddr.parseCIDR>[];

  constructor(allowedRanges: string[]) {
    this.#allowed = allowedRanges.map((range) => ipaddr.parseCIDR(range));
  }

  allows(address: string) {
    // `process` unwraps an IPv4 address written as IPv6.
    const ip = ipaddr.process(address);
    if (this.#allowed.some((range) => range[0].kind() === ip.kind() && ip.match(range))) return true;
    return ip.range() === "unicast" && (ip.kind() === "ipv4" || ip.match(GLOBAL_IPV6));
  }

  /** Checks the very address that the socket will use, so a name that changes its answer gains nothing. */
  connector(): buildConnector.connector {
    // Whether a request left is judged, and tested, by how HTTP/1.1 uses a connection.
    const connect = buildConnector({ allowH2: false, timeout: CONNECT_TIMEOUT_MS, lookup: this.#lookup });
    return (options, callback) => {
      // Node looks up only names, so an address in the URL has to be checked here.
      if (isIP(options.hostname) && !this.allows(options.hostname)) callback(new AddressRefused(), null);
      else connect(options, callback);
    };
  }

  /** An early word for whoever sets a webhook. A name that does not resolve yet passes. */
  async refuse(url?: string | null) {
    if (!url) return undefined;
    const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
    const found = await dns.promises.lookup(host, { all: true }).catch(() => []);
    if (found.length === 0 || found.some(({ address }) => this.allows(address))) return undefined;
    const message =
      "is not a public address. To allow it, add its range to the server's ASKWIRE_WEBHOOK_ALLOW";
    return refuseFields("webhook_refused", [{ path: "webhookUrl", message }]);
  }

  readonly #lookup: LookupFunction = (hostname, options, callback) => {
    dns.lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const allowed = found.filter(({ address }) => this.allows(address));
      const [first] = allowed;
      if (!first) callback(new AddressRefused(), []);
      else if (options.all) callback(null, allowed);
      else callback(null, first.address, first.family);
    });
  };
}

import { isIPv6 } from "node:net";

/** Split as postgres.js splits it. `URL` would refuse several hosts, and a user with no host. */
const PARTS = /^postgres(?:ql)?:\/\/(?:[^/?]*@)?(?<hosts>[^/?]*)(?<rest>.*)$/;
const HOST = /^(?:\[[^\]]*\]|[^:]*)(?::(?<port>\d*))?$/;
const MAY_HOLD_AT = /[?&](?:user|password|dbname|host|application_name|options|ssl\w+)=[^&]*/g;

/** Never repeat the URL with it: where it is malformed, any part may be the password. */
export const DATABASE_URL_RULE =
  "must look like postgres://user:password@host/database. " +
  "Percent-encode the password: / is %2F, ? is %3F, # is %23, @ is %40 and % is %25.";

function isHost(host: string) {
  const parts = HOST.exec(host)?.groups;
  return parts ? Number(parts.port ?? 0) <= 65_535 : isIPv6(host);
}

/** The driver takes anything. A / or ? in the password makes it look up, and report, `user:pass` as the host. */
export function isDatabaseUrl(url: string) {
  const { hosts, rest } = PARTS.exec(url)?.groups ?? {};
  if (hosts === undefined || rest === undefined) return false;
  return hosts.split(",").every(isHost) && !rest.replaceAll(MAY_HOLD_AT, "").includes("@");
}

export function checkDatabaseUrl(url: string) {
  if (!isDatabaseUrl(url)) throw new Error(`DATABASE_URL ${DATABASE_URL_RULE}`);
}

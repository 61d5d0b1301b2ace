import { fastify } from "fastify";
import type { FastifyInstance } from "fastify";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/**
 * Whoever reaches the stand-in can act as anyone in it. So it serves no other site's pages, neither
 * directly (`Origin`) nor through a name that was pointed at loopback (`Host`).
 */
export function loopbackServer(): FastifyInstance {
  const server = fastify({ forceCloseConnections: true, bodyLimit: 4 * 1024 * 1024 });
  server.addHook("onRequest", ({ headers: { host = "", origin } }, reply, done) => {
    reply.headers({
      "content-security-policy": POLICY,
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
    });
    const own = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) && (!origin || origin === `http://${host}`);
    if (own) done();
    else
      reply
        .code(403)
        .send({ error: "The sandbox answers only to 127.0.0.1 and localhost, and to its own page." });
  });
  return server;
}

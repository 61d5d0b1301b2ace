import assert from "node:assert/strict";
import { fresh } from "./inputs.js";

/** Makes the call that is to be timed. Its body is built beforehand. */
const call = (client, route, body) => () => client(route, body);
const get = (who, path) => (world) => call(world[who], `GET ${path}`);

const AGENT_ROUTES = {
  "POST /v1/items": (world) => call(world.agent, "POST /v1/items", world.ask()),
  "POST /v1/items (a revision)": async (world) =>
    call(world.agent, "POST /v1/items", world.ask({ key: (await world.posted()).key })),
  "GET /v1/items/{id}": async (world) => call(world.agent, `GET /v1/items/${(await world.posted()).id}`),
  "GET /v1/items": get("agent", "/v1/items"),
  "GET /v1/items (every session)": get("agent", "/v1/items?session=*"),
  "GET /v1/items (by key)": async (world) =>
    call(world.agent, `GET /v1/items?key=${(await world.posted()).key}`),
  "POST /v1/items/{id}/close": async (world) =>
    call(world.agent, `POST /v1/items/${(await world.posted()).id}/close`, { reason: world.prose("reason") }),
  "POST /v1/items/{id}/comments": async (world) =>
    call(world.agent, `POST /v1/items/${(await world.posted()).id}/comments`, {
      text: world.markdown("comment"),
    }),
  "POST /v1/files": (world) => call(world.agent, "POST /v1/files", world.image()),
  async "GET /v1/deliveries"(world) {
    await world.answered();
    return call(world.agent, "GET /v1/deliveries");
  },
  async "POST /v1/deliveries/{id}/ack"(world) {
    await world.answered();
    const { deliveries } = await world.agent("GET /v1/deliveries");
    return call(world.agent, `POST /v1/deliveries/${deliveries[0].id}/ack`);
  },
  "PUT /v1/sessions/{name}": (world) =>
    call(world.agent, "PUT /v1/sessions/default", { label: fresh("label") }),
  "GET /v1/sessions": get("agent", "/v1/sessions"),
  "GET /v1/sessions/{name}": async (world) => call(world.agent, `GET /v1/sessions/${await world.started()}`),
  "DELETE /v1/sessions/{name}": async (world) =>
    call(world.agent, `DELETE /v1/sessions/${await world.started()}`),
  "POST /v1/sessions/{name}/claim": async (world) =>
    call(world.agent, `POST /v1/sessions/${await world.started()}/claim`, { runner: "bench" }),
  "POST /v1/sessions/{name}/messages": async (world) =>
    call(world.agent, `POST /v1/sessions/${await world.started()}/messages`, {
      text: world.markdown("message"),
    }),
  "GET /v1/inboxes/{name}/plan": async (world) =>
    call(world.agent, `GET /v1/inboxes/default/plan?session=${await world.started()}`),
  async "PUT /v1/inboxes/{name}/plan"(world) {
    const path = `/v1/inboxes/default/plan?session=${await world.started()}`;
    const { revision } = await world.agent(`GET ${path}`);
    return call(world.agent, `PUT ${path}`, { revision, text: world.markdown("plan") });
  },
};

const PERSON_ROUTES = {
  "GET /v1/inboxes/{name}/items": get("person", "/v1/inboxes/default/items"),
  "GET /v1/items/{id}/view": async (world) =>
    call(world.person, `GET /v1/items/${(await world.posted()).id}/view`),
  async "POST /v1/items/{id}/answer"(world) {
    const [item, note] = [await world.posted(), world.prose("note")];
    return async () => assert((await world.answer(item, note)).taken, "The answer was not taken.");
  },
  "POST /v1/items/{id}/undo": async (world) =>
    call(world.person, `POST /v1/items/${(await world.answered()).id}/undo`),
  "POST /v1/inboxes/{name}/starts"(world) {
    const task = world.markdown("task");
    return () => world.started(task);
  },
};

const ADMIN_ROUTES = {
  "GET /v1/admin/inboxes": get("admin", "/v1/admin/inboxes"),
  "GET /v1/admin/inboxes/{name}": get("admin", "/v1/admin/inboxes/default"),
  "PUT /v1/admin/inboxes/{name}": (world) =>
    call(world.admin, "PUT /v1/admin/inboxes/spare", { channel: "C1", plan: world.markdown("plan") }),
  "PATCH /v1/admin/inboxes/{name}": (world) =>
    call(world.admin, "PATCH /v1/admin/inboxes/default", { repository: fresh("example/api") }),
  "DELETE /v1/admin/inboxes/{name}": async (world) =>
    call(world.admin, `DELETE /v1/admin/inboxes/${await world.addInbox()}`),
  "GET /v1/admin/agents": get("admin", "/v1/admin/agents"),
  "POST /v1/admin/agents": (world) => world.addAgent,
  "PATCH /v1/admin/agents/{name}": (world) =>
    call(world.admin, "PATCH /v1/admin/agents/bench", { owner: "U2" }),
  "POST /v1/admin/agents/{name}/rotate": async (world) =>
    call(world.admin, `POST /v1/admin/agents/${await world.addAgent()}/rotate`, {}),
  "DELETE /v1/admin/agents/{name}": async (world) =>
    call(world.admin, `DELETE /v1/admin/agents/${await world.addAgent()}`),
  "GET /v1/admin/people": get("admin", "/v1/admin/people"),
  async "DELETE /v1/admin/people/{slackUserId}"(world) {
    await world.tokenOf("U3");
    return call(world.admin, "DELETE /v1/admin/people/U3");
  },
  "GET /v1/admin/audit": get("admin", "/v1/admin/audit"),
  "GET /v1/admin/audit (one item)": async (world) =>
    call(world.admin, `GET /v1/admin/audit?item=${(await world.answered()).id}`),
  async "GET /v1/admin/audit (since lately)"(world) {
    return call(world.admin, `GET /v1/admin/audit?since=${(await world.posted()).postedAt}`);
  },
  "GET /v1/admin/audit (since months ago)": (world) =>
    call(world.admin, `GET /v1/admin/audit?since=${new Date(Date.now() - 100 * 86_400_000).toISOString()}`),
  "GET /v1/admin/sockets": get("admin", "/v1/admin/sockets"),
  "GET /metrics": get("admin", "/metrics"),
};

const OPEN_ROUTES = ["/healthz", "/readyz", "/openapi.json", "/docs"].map((path) => [
  `GET ${path}`,
  get("agent", path),
]);

export const ROUTES = {
  ...AGENT_ROUTES,
  ...PERSON_ROUTES,
  ...ADMIN_ROUTES,
  ...Object.fromEntries(OPEN_ROUTES),
};

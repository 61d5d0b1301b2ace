import { expect } from "vitest";

/** What the API says of a whole installation, by caller and path. Cursors are opaque, so they are left out. */
export async function readEverything(callers, startedOnPlan) {
  const paths = {
    agent: [
      "/v1/items?session=*",
      "/v1/sessions",
      "/v1/deliveries?session=*",
      `/v1/inboxes/default/plan?session=${startedOnPlan}`,
    ],
    person: ["/v1/inboxes/default/items"],
    admin: ["inboxes", "inboxes/default", "agents", "people", "audit"].map((path) => `/v1/admin/${path}`),
  };
  const readings = {};
  for (const [caller, its] of Object.entries(paths)) {
    for (const path of its) {
      const { status, body } = await callers[caller].get(path);
      expect(status, path).toBe(200);
      readings[`${caller} ${path}`] = { ...body, cursor: undefined };
    }
  }
  return JSON.parse(JSON.stringify(readings));
}

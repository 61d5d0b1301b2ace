import { expect, test } from "vitest";
import { z } from "zod";
import { delivery, deliveryAsRead, isKnownDelivery } from "../../src/wire/delivery.ts";
import { inboxSettings } from "../../src/wire/inbox.ts";
import { item } from "../../src/wire/item.ts";
import { post } from "../../src/wire/post.ts";
import { problem } from "../../src/wire/problem.ts";
import { reply } from "../../src/wire/reply.ts";

const AT = "2027-01-02T09:30:00.000Z";
const ITEM = {
  id: "itm_1",
  key: "deploy",
  title: "Deploy?",
  agent: "deployer",
  session: "default",
  inbox: "default",
  response: { type: "approval" },
  needsReply: true,
  revision: 1,
  version: 1,
  status: "open",
  card: { state: "posted" },
  postedAt: AT,
  updatedAt: AT,
};

test("a reader keeps a newer block or response as its type, and reads the rest", () => {
  const markdown = { type: "markdown", text: "Hello" };
  const newer = {
    ...ITEM,
    mood: "calm",
    blocks: [
      { type: "video", url: 7 },
      { ...markdown, colour: "red" },
    ],
    response: { type: "slider", max: 10 },
  };
  expect(item.parse(newer)).toEqual({
    ...ITEM,
    blocks: [{ type: "video" }, markdown],
    response: { type: "slider" },
  });
});

test.each([
  { blocks: [{ type: "markdown" }] },
  { blocks: [{ text: "no type" }] },
  { blocks: [{ type: "link", label: "a", url: "javascript:alert(1)" }] },
  { response: { type: "choice", options: "a" } },
])("a known type with a wrong shape is an error: %j", (fields) => {
  expect(item.safeParse({ ...ITEM, ...fields }).success).toBe(false);
});

test("a delivery of a newer type keeps what is needed to pass it on and acknowledge it", () => {
  const newer = {
    id: "dlv_1",
    type: "item.snoozed",
    timestamp: AT,
    data: { session: "default", text: "Later" },
  };
  const read = deliveryAsRead.parse({ ...newer, data: { ...newer.data, until: AT } });
  expect([read, isKnownDelivery(read)]).toEqual([newer, false]);
  expect(deliveryAsRead.safeParse({ ...newer, type: "item.answered" }).success).toBe(false);
});

// A diff here is a change to the public wire. Re-record with `vitest -u`, and say why in the commit.
test.each(Object.entries({ post, item, reply, delivery, problem, inbox: inboxSettings }))(
  "the JSON Schema of %s is as recorded",
  async (name, schema) => {
    const recorded = `${JSON.stringify(z.toJSONSchema(schema, { io: "input" }), null, 2)}\n`;
    await expect(recorded).toMatchFileSnapshot(`goldens/${name}.json`);
  },
);

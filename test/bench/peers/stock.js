// The usual stack: Bolt on Express, WebClient, postgres.js and pg-boss. Each write commits together with its job.
// It does less than Askwire: no request log, audit trail, Markdown, or check of who may answer.
import { App, ExpressReceiver } from "@slack/bolt";
import express from "express";
import { PgBoss } from "pg-boss";
import postgres from "postgres";
import { isAgent, readAsk, tellAgent, verdictOf } from "./agent.js";

const { DATABASE_URL, PORT, SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_CHANNEL, SLACK_SIGNING_SECRET } =
  process.env;
// Two workers a queue ran more cycles than one or four.
const WORKERS = { batchSize: 64, burstWhenBatchFull: true, localConcurrency: 2 };

const sql = postgres(DATABASE_URL);
await sql`create table items (
  id uuid primary key default gen_random_uuid(),
  session text not null, key text not null, title text not null, text text not null,
  ts text, reply text, answered_by text,
  unique (session, key))`;

const boss = new PgBoss({ connectionString: DATABASE_URL, useListenNotify: true });
boss.on("error", console.error).on("warning", console.error);
await boss.start();
for (const queue of ["asked", "answered"])
  await boss.createQueue(queue, { notify: true, retryLimit: 10, retryBackoff: true });

/** Runs a write and, if it changed a row, queues a job with that row in the same transaction. */
const writeAndQueue = (queue, write) =>
  sql.begin(async (transaction) => {
    const [row] = await write(transaction);
    const executeSql = async (text, values) => ({
      rows: await transaction.unsafe(text, values, { prepare: true }),
    });
    if (row) await boss.send(queue, row, { db: { executeSql } });
    return row;
  });

const receiver = new ExpressReceiver({ signingSecret: SLACK_SIGNING_SECRET });
const app = new App({ token: SLACK_BOT_TOKEN, receiver, clientOptions: { slackApiUrl: SLACK_API_URL } });

const plain = (text) => ({ type: "plain_text", text });
const section = (text) => ({ type: "section", text: { type: "mrkdwn", text } });
const button = (label, reply, id) => ({ type: "button", text: plain(label), action_id: reply, value: id });
const card = ({ title, text }, footer) => ({
  channel: SLACK_CHANNEL,
  text: title,
  blocks: [{ type: "header", text: plain(title) }, section(text), footer],
});

receiver.router.get("/readyz", (_request, response) => response.end());

receiver.router.post("/v1/items", express.json(), async (request, response) => {
  if (!isAgent(request)) return response.sendStatus(401);
  const ask = readAsk(request.body);
  if (!ask) return response.sendStatus(400);
  const item = await writeAndQueue(
    "asked",
    (transaction) => transaction`insert into items ${sql(ask)} on conflict do nothing returning *`,
  );
  return item ? response.status(201).json(item) : response.sendStatus(409);
});

app.action(/^(approved|declined)$/, async ({ ack, action, body }) => {
  await writeAndQueue(
    "answered",
    (transaction) => transaction`
      update items set reply = ${action.action_id}, answered_by = ${body.user.id}, ts = ${body.message.ts}
      where id = ${action.value} and reply is null returning *`,
  );
  await ack();
});

await boss.work("asked", WORKERS, async (jobs) => {
  const posted = await Promise.all(
    jobs.map(async ({ data: item }) => {
      const elements = [button("Approve", "approved", item.id), button("Decline", "declined", item.id)];
      return (await app.client.chat.postMessage(card(item, { type: "actions", elements }))).ts;
    }),
  );
  await sql`update items set ts = posted.ts
    from unnest(${jobs.map(({ data }) => data.id)}::uuid[], ${posted}::text[]) posted (id, ts)
    where items.id = posted.id`;
});

await boss.work("answered", WORKERS, async (jobs) => {
  await Promise.all(
    jobs.flatMap(({ data: item }) => [
      tellAgent(item, item.reply, item.answered_by),
      app.client.chat.update({
        ts: item.ts,
        ...card(item, section(verdictOf(item.reply, item.answered_by))),
      }),
    ]),
  );
});

await app.start({ host: "127.0.0.1", port: Number(PORT) });

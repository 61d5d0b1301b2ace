import type { Sql, TransactionSql } from "postgres";
import type { AgentPatch } from "../wire/agent.ts";
import { recordEvent } from "./audit.ts";
import { batched } from "./batch.ts";
import { cutOffStarts, type Farewells } from "./cut-off.ts";
import { despiteDeadlocks } from "./deadlocks.ts";
import { type AgentRecord, PRIORITY } from "./records.ts";

export type AgentRow = Omit<AgentRecord, "webhookSecrets" | "deleted">;

export interface Secrets {
  tokenHash: string;
  webhookSecret: string;
}

export function agentStore(sql: Sql) {
  const columns = () => sql`id, name, owner, inboxes, webhook_url as "webhookUrl"`;

  /** Runs one change to a live agent and records it. Undefined if the change found no row. */
  const change = (type: string, write: (transaction: TransactionSql) => Promise<AgentRow[]>) =>
    despiteDeadlocks(sql, async (transaction) => {
      const [agent] = await write(transaction);
      if (agent) {
        await recordEvent(transaction, {
          type,
          agent: agent.name,
          owner: agent.owner,
          inboxes: agent.inboxes,
        });
      }
      return agent;
    });

  return {
    list: () => sql<AgentRow[]>`select ${columns()} from agents where not deleted order by name`,

    hasWebhook: async (id: number) =>
      (await sql`select from agents where id = ${id} and webhook_url is not null`).count > 0,

    /** By a token's hash. `forMs` is how much longer a rotated-out token works. */
    findByToken: batched(async (hashes: string[]) => {
      const rows = await sql<(AgentRow & { hash: string; forMs: number | null })[]>`
        select hash, ${columns()}, case when old_token_hash = hash then overlap_until - clock_ms() end as "forMs"
        from unnest(${hashes}::text[]) hash
        join agents on token_hash = hash or (old_token_hash = hash and overlap_until > clock_ms())`;
      const found = new Map(rows.map(({ hash, ...agent }) => [hash, agent]));
      return hashes.map((hash) => found.get(hash));
    }),

    create: (agent: Omit<AgentRow, "id">, { tokenHash, webhookSecret }: Secrets) =>
      change(
        "agent.created",
        (transaction) => transaction`
          insert into agents (name, owner, inboxes, webhook_url, token_hash, webhook_secret)
          values (${agent.name}, ${agent.owner}, ${agent.inboxes}, ${agent.webhookUrl}, ${tokenHash}, ${webhookSecret})
          on conflict (name) where not deleted do nothing returning ${columns()}`,
      ),

    update: (name: string, patch: AgentPatch, farewells: Farewells) =>
      change("agent.changed", async (transaction) => {
        const rows = await transaction<AgentRow[]>`
          update agents set inboxes = coalesce(${patch.inboxes ?? null}, inboxes),
            owner = case when ${patch.owner !== undefined} then ${patch.owner ?? null} else owner end,
            webhook_url = case when ${patch.webhookUrl !== undefined} then ${patch.webhookUrl ?? null}
              else webhook_url end
          where name = ${name} and not deleted returning ${columns()}`;
        if (rows[0] && patch.inboxes) {
          const withdrawn = transaction`a.id = ${rows[0].id} and b.name <> all (a.inboxes)`;
          await cutOffStarts(transaction, withdrawn, "inbox-withdrawn", farewells);
        }
        if (rows[0] && patch.webhookUrl) {
          await transaction`
            update deliveries set due_at = clock_ms() where agent_id = ${rows[0].id} and pushable and due_at is null`;
        }
        return rows;
      }),

    rotate: (name: string, { tokenHash, webhookSecret }: Secrets, overlapMs: number) =>
      change("agent.rotated", async (transaction) => {
        // No overlap is for a leak, and whoever had the token may have pointed sessions at a webhook of their own.
        if (overlapMs === 0) {
          await transaction`
              update sessions set state = (state::jsonb - 'webhookUrl')::json, version = version + 1
              where agent_id = (select id from agents where name = ${name} and not deleted)
                and state ->> 'webhookUrl' is not null`;
        }
        return transaction<AgentRow[]>`
          update agents set old_token_hash = token_hash, old_webhook_secret = webhook_secret,
            overlap_until = clock_ms() + ${overlapMs}, token_hash = ${tokenHash}, webhook_secret = ${webhookSecret}
          where name = ${name} and not deleted returning ${columns()}`;
      }),

    /** Its open items fall due, and the transition that finds their agent gone closes them. */
    remove: (name: string) =>
      change("agent.deleted", async (transaction) => {
        const rows = await transaction<AgentRow[]>`
          update agents set deleted = true, webhook_url = null, token_hash = null, webhook_secret = null,
            old_token_hash = null, old_webhook_secret = null
          where name = ${name} and not deleted returning ${columns()}`;
        const id = rows[0]?.id;
        if (id === undefined) return rows;
        await transaction`update items set due_at = clock_ms() where agent_id = ${id} and phase in ('open', 'held')`;
        await cutOffStarts(transaction, transaction`a.id = ${id}`, "agent-deleted");
        // These cards say that an answer is on its way.
        await transaction`
          update cards set wanted = wanted + 1, due_at = coalesce(due_at, clock_ms()),
            priority = case when drawn = wanted then ${PRIORITY.status} else priority end
          where id in (
            select i.id from items i left join deliveries d on d.id = i.delivery_id
            where i.agent_id = ${id} and phase not in ('open', 'held') and phase = 'answered'
              and coalesce(d.state -> 'acknowledged', i.state -> 'read') is null
              and (d.id is not null or not is_notice))`;
        return rows;
      }),
  };
}

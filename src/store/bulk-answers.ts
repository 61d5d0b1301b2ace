import type { Sql } from "postgres";
import type { Reply } from "../wire/reply.ts";
import type { LikeAsks } from "./digests.ts";

const LEASE_MS = 25_000;
const KEPT_MS = 86_400_000;

export interface BulkAnswer {
  id: string;
  digestId: string;
  userId: string;
  asks: LikeAsks["asks"];
  reply: Reply | null;
  /** Null while the list has only been shown. */
  goal: "answer" | "undo" | null;
  lease: string | null;
}

export function bulkAnswerStore(sql: Sql) {
  const columns = () => sql`id, digest_id as "digestId", user_id as "userId", asks, reply, goal, lease`;

  return {
    async keepShown({ id, digestId, userId, asks }: Pick<BulkAnswer, "id" | "digestId" | "userId" | "asks">) {
      await sql`
        insert into bulk_answers (id, digest_id, user_id, asks, shown_at)
        values (${id}, ${digestId}, ${userId}, ${JSON.stringify(asks)}::text::json, clock_ms())`;
    },

    async find(id: string, userId: string) {
      const [bulk] = await sql<
        BulkAnswer[]
      >`select ${columns()} from bulk_answers where id = ${id} and user_id = ${userId}`;
      return bulk;
    },

    /** Only the first time: a late repeat must not bring back what was undone. Says whether that reply stands. */
    async confirm(id: string, reply: Reply) {
      const text = JSON.stringify(reply);
      const { count } = await sql`
        update bulk_answers set goal = 'answer', reply = ${text}::text::json,
          due_at = case when goal is null then clock_ms() else due_at end
        where id = ${id} and (goal is null or goal = 'answer' and reply::text = ${text})`;
      return count > 0;
    },

    async takeBack(id: string) {
      await sql`
        update bulk_answers set goal = 'undo', due_at = coalesce(due_at, clock_ms()) where id = ${id} and goal = 'answer'`;
    },

    claimDue: (lease: string) => sql<BulkAnswer[]>`
      update bulk_answers set lease = ${lease}, due_at = clock_ms() + ${LEASE_MS}
      where id = any (array(select id from bulk_answers where due_at <= clock_ms() limit 8 for no key update skip locked))
      returning ${columns()}`,

    /** Renews the lease, or with `done` gives it up. Says whether the goal is still the one being worked towards. */
    async report({ id, lease, goal }: BulkAnswer, done: boolean) {
      const [row] = await sql<{ stands: boolean }[]>`
        update bulk_answers set lease = case when goal = ${goal} and not ${done} then lease end,
          due_at = clock_ms() + case when goal <> ${goal} then 0 when not ${done} then ${LEASE_MS}::integer end
        where id = ${id} and lease = ${lease} returning goal = ${goal} as stands`;
      return row?.stands ?? false;
    },

    async forgetOld() {
      await sql`delete from bulk_answers where shown_at < clock_ms() - ${KEPT_MS} and due_at is null`;
    },
  };
}

import type { Sql } from "postgres";

/** At most `allowance` calls in any `windowMs`. */
export interface Limit {
  bucket: string;
  allowance: number;
  windowMs: number;
}

export function budgetStore(sql: Sql) {
  return {
    /** The milliseconds until all the limits have room, or 0. With `spend` and room, it counts a call. */
    async waitFor(limits: Limit[], spend: boolean) {
      const [{ wait }] = await sql<[{ wait: number }]>`
        select spend_slack_budget(${limits.map(({ bucket }) => bucket)}, ${limits.map(({ allowance }) => allowance)},
          ${limits.map(({ windowMs }) => windowMs)}, ${spend}) as wait`;
      return wait;
    },

    async block(bucket: string, ms: number) {
      await sql`
        insert into slack_budget as b (bucket, blocked_until) values (${bucket}, clock_ms() + ${ms})
        on conflict (bucket) do update set blocked_until = greatest(b.blocked_until, excluded.blocked_until)`;
    },
  };
}

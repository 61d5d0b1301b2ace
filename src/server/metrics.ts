import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Backlog } from "../store/backlog.ts";

const BACKLOG: Record<keyof Backlog, [name: string, help: string]> = {
  openItems: ["askwire_open_items", "Items that wait for an answer, or hold one."],
  oldestOpenSeconds: ["askwire_oldest_open_item_age_seconds", "How long the oldest of them has waited."],
  deliveries: ["askwire_delivery_backlog", "Deliveries that no agent has acknowledged."],
  webhooks: ["askwire_webhook_backlog", "Those of them that a webhook is still being tried for."],
  cards: ["askwire_card_backlog", "Cards that Slack has yet to be sent, or sent again."],
  failedCards: ["askwire_failed_cards", "Cards of open items that Slack refuses."],
};

/** The backlog is the database's, and the same on every replica. The rest counts this process. */
export function createMetrics(readBacklog: () => Promise<Backlog>, parkedWaits: () => number) {
  const registry = new Registry();
  const gauge = (name: string, help: string) => new Gauge({ name, help, registers: [registry] });
  const backlog = Object.entries(BACKLOG).map(
    ([key, named]) => [key as keyof Backlog, gauge(...named)] as const,
  );
  const waits = gauge("askwire_parked_waits", "Long polls that are open.");
  const memory = gauge("process_resident_memory_bytes", "Resident memory.");
  const timeToAnswer = new Histogram({
    name: "askwire_time_to_answer_seconds",
    help: "From the post of a revision to the answer that settles it.",
    buckets: [5, 15, 60, 300, 900, 3600, 4 * 3600, 86_400, 7 * 86_400],
    registers: [registry],
  });
  const rateLimited = new Counter({
    name: "askwire_slack_rate_limited_total",
    help: "Calls that Slack answered with 429.",
    labelNames: ["method"],
    registers: [registry],
  });

  return {
    answered: (seconds: number) => timeToAnswer.observe(seconds),
    rateLimited: (method: string) => rateLimited.inc({ method }),
    async render() {
      const now = await readBacklog();
      for (const [key, each] of backlog) each.set(now[key]);
      waits.set(parkedWaits());
      memory.set(process.memoryUsage.rss());
      return { contentType: registry.contentType, text: await registry.metrics() };
    },
  };
}

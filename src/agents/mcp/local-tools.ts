import { z } from "zod";
import type { Api } from "../../client/api.ts";
import { drainBeforeRead, drainForAll } from "../../client/drain.ts";
import { Unreachable } from "../../client/errors.ts";
import { ingestFile } from "../../client/ingest.ts";
import { describeResult, isUnfinished, type Report } from "../../client/report.ts";
import type { ClientSettings } from "../../client/settings.ts";
import { postOrSpool, withdrawSpooled } from "../../client/spool.ts";
import { findUnposted, withoutOutdated } from "../../client/unposted.ts";
import { Refusal } from "../../wire/refusals.ts";
import { someText } from "../../wire/text.ts";
import { closeInboxItem, commentOnItem, postToInbox, reportPosted, waitForAnswer } from "./item-tools.ts";
import { readInbox, readSession } from "./read-inbox.ts";
import { defineTool, type Result, session, type Tool } from "./tool.ts";

const DRAIN_AGAIN_MS = 15_000;
const MAX_PATH = 4096;

/** Drains at once, and again for as long as something is left, so that an idle session's ask still gets out. */
function keepDraining(api: Api, settings: ClientSettings, onDrained: (report: Report) => void) {
  let isBehind = true;
  let running: Promise<Report> | undefined;
  async function drain() {
    isBehind = false;
    const report = await drainForAll(api, settings);
    if (isUnfinished(report)) isBehind = true;
    onDrained(report);
    return report;
  }
  const catchUp = () => (running ??= isBehind ? drain().finally(() => (running = undefined)) : undefined);
  void catchUp();
  setInterval(() => void catchUp(), DRAIN_AGAIN_MS).unref();
  return { catchUp, fallBehind: () => (isBehind = true) };
}

/** The tools of a server that runs on the agent's own machine: the same, with the spool behind them. */
export function localTools(api: Api, settings: ClientSettings, onDrained: (report: Report) => void): Tool[] {
  const { catchUp, fallBehind } = keepDraining(api, settings, onDrained);

  const post: typeof postToInbox = {
    ...postToInbox,
    async run(item, { session: name, signal }) {
      await catchUp();
      const result = await postOrSpool(api, settings, { ...item, session: name }, { signal });
      if (!result.spooled) return reportPosted(result.item);
      fallBehind();
      const { key, path, why } = result;
      const next =
        "It is posted by itself once Askwire is back, and read_inbox then shows its id. Do not post it again.";
      return {
        message: `${why} Nobody has seen this yet: it is saved in ${path}. ${next}`,
        status: "spooled",
        key,
        path,
      };
    },
  };

  const read: typeof readInbox = {
    ...readInbox,
    async run({ key }, call) {
      // Another process may have spooled since the last drain.
      fallBehind();
      await drainBeforeRead(api, async () => catchUp(), { signal: call.signal });
      return readSession(key, call, (items) => findUnposted(settings, items));
    },
  };

  const close: typeof closeInboxItem = {
    ...closeInboxItem,
    async run(input, call) {
      const withdraw = (key: string) => withdrawSpooled(settings, { key, session: call.session });
      const withdrawn = input.key ? await withdraw(input.key) : [];
      const message = "The saved post will not be shown.";
      let closed: Result | Refusal;
      try {
        // An earlier revision may be in Slack.
        closed = await closeInboxItem.run(input, call);
      } catch (error) {
        if (withdrawn.length === 0 || !(error instanceof Unreachable)) throw error;
        const advice = "If an earlier one is in Slack, close it when Askwire is back.";
        return { message: `${message} ${advice}`, key: input.key };
      }
      if (closed instanceof Refusal)
        return withdrawn.length > 0 ? { message, status: "closed", key: input.key } : closed;
      if (input.revision !== undefined) return closed;

      const key = String(closed.key);
      if (!input.key) await withdraw(key);
      if (closed.status === "closed") return closed;
      // The answer that made it too late may be an earlier post's.
      const { items } = await api.items({ key, session: call.session }, { signal: call.signal });
      return withoutOutdated(settings, items).unposted.length > 0
        ? { message, status: "closed", key }
        : closed;
    },
  };

  const ingest = defineTool({
    name: "ingest_inbox_file",
    description:
      "Post one pending file of askwire-inbox/ or state-hub-inbox/, and mark it as ingested. A file is never posted twice.",
    input: z.strictObject({ path: someText(MAX_PATH), session }),
    async run({ path }, { session: name, signal }) {
      const result = await ingestFile(api, { ...settings, session: name }, path, { signal });
      const failed = result.outcome === "refused" || result.outcome === "pending";
      return { message: describeResult(result), ...result, ...(failed && { isError: true }) };
    },
  });

  return [post, waitForAnswer, read, close, commentOnItem, ingest];
}

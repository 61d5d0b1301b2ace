import { z } from "zod";
import type { Api } from "../../client/api.ts";
import { drainSpool } from "../../client/drain.ts";
import { Unreachable } from "../../client/errors.ts";
import { ingestFile } from "../../client/ingest.ts";
import { describeResult, isUnfinished, type Report } from "../../client/report.ts";
import type { ClientSettings } from "../../client/settings.ts";
import { postOrSpool, withdrawSpooled } from "../../client/spool.ts";
import { unpostedIn } from "../../client/unposted.ts";
import { Refusal } from "../../wire/refusals.ts";
import { someText } from "../../wire/text.ts";
import { closeInboxItem, commentOnItem, postToInbox, reportPosted, waitForAnswer } from "./item-tools.ts";
import { readInbox, readSession } from "./read-inbox.ts";
import { defineTool, session, type Tool } from "./tool.ts";

const DRAIN_AGAIN_MS = 15_000;
const MAX_PATH = 4096;

/** Drains at once, and again for as long as something is left, so that an idle session's ask still gets out. */
function keepDraining(api: Api, settings: ClientSettings, onDrained: (report: Report) => void) {
  let isBehind = true;
  let running: Promise<void> | undefined;
  async function drain() {
    isBehind = false;
    const report = await drainSpool(api, settings);
    if (isUnfinished(report)) isBehind = true;
    onDrained(report);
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
      await catchUp();
      return readSession(key, call, (items) => unpostedIn(settings, call.session, items));
    },
  };

  const close: typeof closeInboxItem = {
    ...closeInboxItem,
    async run(input, call) {
      const withdraw = (key: string) => withdrawSpooled(settings, { key, session: call.session });
      const message = "The saved post will not be shown.";
      const { key } = input;
      if (!key) {
        const closed = await closeInboxItem.run(input, call);
        if (closed instanceof Refusal || input.revision !== undefined) return closed;
        const withdrawn = await withdraw(String(closed.key));
        return withdrawn.length > 0 ? { message, status: "closed", key: closed.key } : closed;
      }
      if ((await withdraw(key)).length === 0) return closeInboxItem.run(input, call);
      try {
        // An earlier revision may be in Slack. If that has an answer, it is not this post's.
        const closed = await closeInboxItem.run(input, call);
        return closed instanceof Refusal || closed.isError ? { message, status: "closed", key } : closed;
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        return { message: `${message} If an earlier one is in Slack, close it when Askwire is back.`, key };
      }
    },
  };

  const ingest = defineTool({
    name: "ingest_inbox_file",
    description:
      "Post one pending file of askwire-inbox/ or state-hub-inbox/, and mark it as ingested. A file is never posted twice.",
    input: z.strictObject({ path: someText(MAX_PATH), session }),
    async run({ path }, { signal }) {
      const result = await ingestFile(api, settings, path, { signal });
      const failed = result.outcome === "refused" || result.outcome === "pending";
      return { message: describeResult(result), ...result, ...(failed && { isError: true }) };
    },
  });

  return [post, waitForAnswer, read, close, commentOnItem, ingest];
}

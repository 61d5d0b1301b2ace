import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Api, CallOptions } from "./api.ts";
import { isRefused } from "./errors.ts";
import { Gathering } from "./gather.ts";
import type { PostingOptions } from "./post-files.ts";
import type { Report } from "./report.ts";
import type { ClientSettings } from "./settings.ts";

const reach = (api: Api, call: CallOptions) =>
  api.session(DEFAULT_SESSION, call).catch((error: unknown) => {
    if (!isRefused(error, "not_found")) throw error;
  });

/**
 * Posts what this token spooled on this machine, and what is pending in its registered repositories. It runs ahead
 * of other work, so it never throws, and unless `paced` it leaves the rest for next time at an outage or a rate limit.
 */
export async function drainSpool(
  api: Api,
  settings: ClientSettings,
  options: PostingOptions = {},
): Promise<Report> {
  try {
    const gathered = new Gathering(settings);
    gathered.addTrusted();
    if (gathered.files.size === 0) return { files: gathered.results };
    // Asked first, so that a machine that is still offline does not parse its whole spool for each new post.
    await reach(api, { signal: options.signal, retrySeconds: 0 });
    const { postFiles } = await import("./post-files.ts");
    return await postFiles(api, settings, gathered, { retrySeconds: 0, ...options });
  } catch (error) {
    return { files: [], stopped: error as Error };
  }
}

/**
 * A drain that stopped before it read its files may have missed a later ask under a key that is about to be read.
 * So it is run again once the server answers, for which this waits as the read's own `call` would.
 */
export async function drainBeforeRead(api: Api, drain: () => Promise<Report | undefined>, call: CallOptions) {
  const whyUnread = (report?: Report) => (report?.files.length === 0 ? report.stopped : undefined);
  if (!whyUnread(await drain())) return;
  await reach(api, call);
  const stopped = whyUnread(await drain());
  if (stopped) throw stopped;
}

/** For a model's session, which did not write the files that name no session, and must not get their answers. */
export const drainForAll = (api: Api, settings: ClientSettings, options?: PostingOptions) =>
  drainSpool(api, { ...settings, session: undefined }, options);

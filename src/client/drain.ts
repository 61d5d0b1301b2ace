import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Api } from "./api.ts";
import { isRefused } from "./errors.ts";
import { Gathering } from "./gather.ts";
import type { PostingOptions } from "./post-files.ts";
import type { Report } from "./report.ts";
import type { ClientSettings } from "./settings.ts";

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
    const stopped = await api.session(DEFAULT_SESSION, { signal: options.signal, retrySeconds: 0 }).then(
      () => undefined,
      (error: unknown) => (isRefused(error, "not_found") ? undefined : (error as Error)),
    );
    // An ask written by hand is still recorded: the server may be back for the read that follows.
    if (stopped) gathered.dropSpooledAndEvents();
    if (gathered.files.size === 0) return { files: [], stopped };
    const { postFiles } = await import("./post-files.ts");
    if (!stopped) return await postFiles(api, settings, gathered, { retrySeconds: 0, ...options });
    await postFiles(api, settings, gathered, { stopped });
    return { files: [], stopped };
  } catch (error) {
    return { files: [], stopped: error as Error };
  }
}

/** For a model's session, which did not write the files that name no session, and must not get their answers. */
export const drainForAll = (api: Api, settings: ClientSettings, options?: PostingOptions) =>
  drainSpool(api, { ...settings, session: undefined }, options);

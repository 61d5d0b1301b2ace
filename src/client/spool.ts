import type { Item, PostedItem } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import { type Api, type CallOptions, randomId } from "./api.ts";
import { FileFault, Unreachable } from "./errors.ts";
import { freeFromFound } from "./file-records.ts";
import { fs, readText } from "./files.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetSpooled, rememberSpooled, spooledUnder } from "./trust.ts";

export type PostResult =
  | { spooled: false; item: PostedItem }
  | { spooled: true; key: string; path: string; masked: number; why: string };

/** Posts, or with the server out of reach writes the post to the spool. Drain first, to keep posts in order. */
export async function postOrSpool(
  api: Api,
  settings: ClientSettings,
  post: Post,
  { idempotencyKey = randomId(), ...options }: CallOptions & { idempotencyKey?: string } = {},
): Promise<PostResult> {
  const at = Date.now();
  let item: PostedItem;
  try {
    item = await api.post(post, { failFast: true, ...options, idempotencyKey });
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    const { writeSpoolFile } = await import("./spool-file.ts");
    return {
      spooled: true,
      key: post.key,
      why: error.message,
      ...writeSpoolFile(settings, post, { idempotencyKey, at }),
    };
  }
  await supersedeSpooled(settings, item);
  return { spooled: false, item };
}

/** After a post has arrived. Trouble with the records must not make it look failed; a drain reports that. */
export const supersedeSpooled = (settings: ClientSettings, item: Item) =>
  withdrawSpooled(settings, item, "superseded")
    .then(() => freeFromFound(settings, item))
    .catch(() => undefined);

/** Keeps what this token has spooled under a key from ever being shown. Gives the files that it marked. */
export async function withdrawSpooled(
  settings: ClientSettings,
  subject: Pick<Post, "key" | "session">,
  mark: "closed" | "superseded" = "closed",
) {
  const marked: string[] = [];
  for (const spooled of spooledUnder(settings, subject)) {
    if (mark === "closed") rememberSpooled(settings, { ...spooled, lapsed: "closed" });
    else if (!spooled.isFound) forgetSpooled(settings, spooled);
    const { markFile, parseOfflineFile } = await import("./offline-file.ts");
    const { path, digest } = spooled;
    try {
      const file = fs.existsSync(path) ? parseOfflineFile(path, readText(path)) : undefined;
      if (file?.digest === digest && markFile(file, mark)) marked.push(path);
    } catch (error) {
      // A file that has been broken since is not the one that was spooled.
      if (!(error instanceof FileFault)) throw error;
    }
  }
  return marked;
}

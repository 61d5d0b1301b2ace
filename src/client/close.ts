import type { Item } from "../wire/item.ts";
import type { Api, CallOptions } from "./api.ts";
import { AskwireError, isRefused, Unreachable } from "./errors.ts";
import type { ClientSettings } from "./settings.ts";
import { withdrawSpooled } from "./spool.ts";

const ITEM_ID = /^itm_[a-z0-9]{25}$/;

export interface Closed {
  /** Absent where the ask was only in the spool, or the server is out of reach. */
  item?: Item;
  /** The spooled files that will now never be shown. */
  withdrawn: string[];
  /** The server could not be asked, so a card from before the outage is still open. */
  offline?: boolean;
}

/** Reads an item by its id, or by its key in a session. With `revision`, another revision's outcome stays in the mailbox. */
export async function findItem(
  api: Api,
  idOrKey: string,
  session: string | undefined,
  { revision, ...options }: CallOptions & { revision?: number },
) {
  if (ITEM_ID.test(idOrKey)) return api.item(idOrKey, { revision }, options);
  const [item] = (await api.items({ key: idOrKey, session }, options)).items;
  if (item) return item;
  throw new AskwireError({
    code: "not_found",
    status: 404,
    detail: `This session has no item with the key ${idOrKey}.`,
  });
}

/** Takes an ask back, by id or key, both from the spool and from the server. Do this before a drain. */
export async function closeItem(
  api: Api,
  settings: ClientSettings,
  idOrKey: string,
  {
    session = settings.session,
    reason,
    revision,
    ...call
  }: CallOptions & { session?: string; reason: string; revision?: number },
): Promise<Closed> {
  if (ITEM_ID.test(idOrKey)) {
    const item = await api.close(idOrKey, { reason, revision }, call);
    return { item, withdrawn: await withdrawSpooled(settings, item) };
  }
  const withdrawn = await withdrawSpooled(settings, { key: idOrKey, session });
  try {
    const { id } = await findItem(api, idOrKey, session, { failFast: withdrawn.length > 0, ...call });
    return { item: await api.close(id, { reason, revision }, call), withdrawn };
  } catch (error) {
    if (withdrawn.length === 0) throw error;
    if (error instanceof Unreachable) return { withdrawn, offline: true };
    // An answer on the server is to an earlier post than the one that was withdrawn.
    if (isRefused(error, "not_found", "already_settled")) return { withdrawn };
    throw error;
  }
}

import type { UsersInfoResponse, WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { Directory, Identity } from "../inbox/directory.ts";
import { isUserId } from "../wire/text.ts";
import { failureOf } from "./failures.ts";
import type { Installation } from "./installation.ts";

const IDENTITY_TTL_MS = 5 * 60_000;
/** Shorter, because it decides what a person may read, and other replicas miss the event that they left. */
const MEMBERSHIP_TTL_MS = 30_000;

/** One look-up per key at a time. A failure is not cached, and nothing stale is ever given. */
function cached<Found extends object>(ttl: number, max: number, lookUp: (id: string) => Promise<Found>) {
  return new LRUCache<string, Found>({ ttl, max, fetchMethod: lookUp, ignoreFetchAbort: true });
}

/** Slack's "there is no such thing" is an answer. Any other error is not. */
const orIf =
  <Found>(codes: string[], found: Found) =>
  (error: unknown) => {
    if (codes.includes(failureOf(error)?.code ?? "")) return found;
    throw error;
  };

function standingOf(user: NonNullable<UsersInfoResponse["user"]>, ours: Installation): Identity["standing"] {
  if (user.deleted || user.is_bot || user.id === "USLACKBOT") return "barred";
  // On Enterprise Grid a colleague's team_id may name another of the organisation's workspaces.
  const grid = user.enterprise_user;
  const isColleague =
    ours.enterpriseId &&
    grid?.enterprise_id === ours.enterpriseId &&
    (grid.teams?.includes(ours.teamId ?? "") ?? true);
  if (user.is_stranger || !ours.teamId || (user.team_id !== ours.teamId && !isColleague)) return "outsider";
  return user.is_restricted || user.is_ultra_restricted ? "guest" : "member";
}

export class SlackDirectory implements Directory {
  readonly #identities;
  readonly #groups;
  readonly #channels;

  constructor(web: WebClient, installation: () => Promise<Installation>) {
    this.#identities = cached<Identity>(IDENTITY_TTL_MS, 20_000, async (id) => {
      const unknown: Partial<UsersInfoResponse> = {};
      const [ours, { user }] = await Promise.all([
        installation(),
        web.users.info({ user: id }).catch(orIf(["user_not_found", "user_not_visible"], unknown)),
      ]);
      if (!user) return { id, standing: "barred" };
      const name = user.profile?.display_name || user.real_name || user.name;
      return {
        id,
        name: name
          ?.replace(/\p{Cc}/gu, " ")
          .slice(0, 80)
          .toWellFormed(),
        standing: standingOf(user, ours),
      };
    });

    this.#groups = cached(IDENTITY_TTL_MS, 2000, async (usergroup) => {
      const { users } = await web.usergroups.users
        .list({ usergroup })
        .catch(orIf(["no_such_subteam"], { users: [] }));
      return new Set(users);
    });

    this.#channels = cached(MEMBERSHIP_TTL_MS, 2000, async (channel) => {
      const members = new Set<string>();
      let cursor: string | undefined;
      do {
        const page = await web.conversations
          .members({ channel, cursor, limit: 1000 })
          .catch(orIf(["channel_not_found"], undefined));
        for (const member of page?.members ?? []) members.add(member);
        cursor = page?.response_metadata?.next_cursor;
      } while (cursor);
      return members;
    });
  }

  identify(userId: string) {
    return this.#identities.forceFetch(userId);
  }

  membersOf(groupId: string) {
    return this.#groups.forceFetch(groupId);
  }

  async isIn(conversation: string, userId: string) {
    if (isUserId(conversation) && conversation !== userId) return false;
    const [{ standing }, members] = await Promise.all([
      this.identify(userId),
      isUserId(conversation) ? new Set([conversation]) : this.#channels.forceFetch(conversation),
    ]);
    // A deactivated account keeps its DM, and its token would go on reading it.
    return standing !== "barred" && members.has(userId);
  }

  forgetMembersOf(channel: string) {
    this.#channels.delete(channel);
  }
}

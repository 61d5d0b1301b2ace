import type { ItemState } from "../store/records.ts";
import { MAX } from "../wire/bounds.ts";
import type { InboxRules } from "../wire/inbox.ts";
import { OWNER, type Post } from "../wire/post.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import { isGroupId, isUserId } from "../wire/text.ts";
import { type Directory, findActor, inTime } from "./directory.ts";
import { mayRespond, mayWatch } from "./eligibility.ts";

export type Audience = Pick<ItemState, "responders" | "everyone" | "quorum">;

/** Each costs a call to Slack. People past this many are taken on trust until they click. */
const MAX_LOOKED_UP = 25;

const unsatisfiable = (path: string, message: string) =>
  refuseFields("unsatisfiable_rules", [{ path, message }]);

async function spellOut(directory: Directory, ids: string[]) {
  const groups = await Promise.all(ids.filter(isGroupId).map((id) => directory.membersOf(id)));
  return [...new Set([...ids.filter(isUserId), ...groups.flatMap((members) => [...members])])];
}

/**
 * Works out who may settle an item and how many must, and refuses rules that nobody could satisfy.
 * While Slack cannot say who people are, they get the benefit of the doubt here; each click is checked anyway.
 */
export async function findAudience(
  directory: Directory,
  post: Post,
  rules: InboxRules,
  owner: string | null,
): Promise<Audience | Refusal> {
  const { type } = post.response;
  const leastQuorum = Math.max(
    type === "approval" ? rules.quorum : 1,
    post.quorum === "all" ? 1 : (post.quorum ?? 1),
  );
  if (!owner && post.responders?.includes(OWNER)) {
    return unsatisfiable("responders", `"${OWNER}" needs an agent that has an owner. An admin can set one`);
  }
  const responders = post.responders && [
    ...new Set(post.responders.map((id) => (id === OWNER && owner) || id)),
  ];
  const barred = type === "approval" ? post.requester : undefined;

  const inDirectMessage = isUserId(rules.channel) ? [rules.channel] : undefined;
  const limitedTo = responders ?? inDirectMessage ?? (type === "none" ? undefined : rules.responders);
  if (!limitedTo) return { quorum: leastQuorum };

  const named = await inTime(spellOut(directory, limitedTo));
  if (!named && post.quorum === "all") {
    const detail = 'quorum: "all" needs the members of a group, and Slack did not give them. Try again.';
    return new Refusal("unavailable", detail, { retryAfterSeconds: 1 });
  }
  if (!named) return { responders, quorum: leastQuorum };

  const candidates = named.filter((id) => id !== barred);
  const mayAnswer = async (id: string, position: number) => {
    if (inDirectMessage && !inDirectMessage.includes(id)) return false;
    const listed = type === "none" ? undefined : rules.responders;
    if (listed && !listed.includes(id) && !listed.some(isGroupId)) return false;
    const actor = position < MAX_LOOKED_UP && (await inTime(findActor(directory, id, listed ?? [])));
    return !actor || (type === "none" ? mayWatch : mayRespond)(actor, rules);
  };
  const verdicts = await Promise.all(candidates.map(mayAnswer));
  const able = candidates.filter((_, position) => verdicts[position]);

  if (post.quorum === "all") {
    const unable = responders?.find((id) => isUserId(id) && !able.includes(id));
    if (unable) return unsatisfiable("responders", `${unable} may not answer this, so not all of them can`);
    if (able.length > MAX.people) return unsatisfiable("quorum", `"all" covers at most ${MAX.people} people`);
  }
  if (able.length < leastQuorum) {
    const why = `the inbox's rules${barred ? " and without the requester" : ""}`;
    const message = `it takes ${leastQuorum} to settle this, and under ${why} only ${able.length} could`;
    return unsatisfiable(responders ? "responders" : "quorum", message);
  }
  return post.quorum === "all"
    ? { responders, everyone: able, quorum: able.length }
    : { responders, quorum: leastQuorum };
}

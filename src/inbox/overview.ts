import type { InboxRecord, ItemSituation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { isGroupId } from "../wire/text.ts";
import { type Directory, inTime } from "./directory.ts";
import { mayRespond, mayWatch } from "./eligibility.ts";

const LISTED = { waiting: 15, settled: 5 };
/** Two rounds of look-ups must fit a slash command's three seconds. */
const LOOK_UP_MS = 1000;

/**
 * What waits for a person, and what was settled lately, in the conversations that they are in.
 * A conversation or a group whose members Slack does not give is left out, and `incomplete` says so.
 */
export async function overviewFor(
  store: Store,
  directory: Directory,
  userId: string,
  among: (inbox: InboxRecord) => boolean = () => true,
) {
  let incomplete = false;
  async function thoseWith(ids: string[], hasPerson: (id: string) => Promise<boolean>) {
    const distinct = [...new Set(ids)];
    const answers = await Promise.all(distinct.map((id) => inTime(hasPerson(id), LOOK_UP_MS)));
    incomplete ||= answers.includes(undefined);
    return distinct.filter((_, index) => answers[index]);
  }

  const [all, former] = await Promise.all([store.inboxes.list(), store.overview.formerConversations()]);
  const inboxes = all.filter(among);
  // A card stays where it was posted when its inbox moves.
  const formerOf = ({ id }: InboxRecord) => former.get(id) ?? [];
  const [identity, conversations] = await Promise.all([
    directory.identify(userId),
    thoseWith(
      inboxes.flatMap((inbox) => [inbox.rules.channel, ...formerOf(inbox)]),
      (conversation) => directory.isIn(conversation, userId),
    ),
  ]);
  const seen = inboxes.filter(({ rules }) => conversations.includes(rules.channel));
  const idsWhere = (test: (inbox: InboxRecord) => boolean) => seen.filter(test).map(({ id }) => id);
  const seeing = idsWhere(() => true);

  const named = [
    ...(await store.overview.groupsNamedIn(seeing)),
    ...seen.flatMap(({ rules }) => rules.responders?.filter(isGroupId) ?? []),
  ];
  const groups = await thoseWith(named, async (group) => (await directory.membersOf(group)).has(userId));
  const actor = { ...identity, groups };
  const lists = await store.overview.forPerson(
    {
      userId,
      ids: [userId, ...groups],
      conversations,
      seeing,
      partlySeeing: idsWhere((inbox) => formerOf(inbox).some((each) => !conversations.includes(each))),
      answering: idsWhere(({ rules }) => mayRespond(actor, rules)),
      watching: idsWhere(({ rules }) => mayWatch(actor, rules)),
    },
    LISTED,
  );

  // An inbox may have moved since the lists were made.
  const isSeen = (situation?: ItemSituation): situation is ItemSituation =>
    situation !== undefined &&
    [situation.inbox.rules.channel, situation.card.shown?.target].every(
      (conversation) => conversation === undefined || conversations.includes(conversation),
    );
  const read = async (ids: string[]) =>
    (await Promise.all(ids.map((id) => store.situations.ofItem(id)))).filter(isSeen);
  const [waiting, settled] = await Promise.all([read(lists.waiting), read(lists.settled)]);
  return { waiting, settled, waitingTotal: lists.waitingTotal, incomplete };
}

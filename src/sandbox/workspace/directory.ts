export const TEAM = { id: "T1", domain: "askwire-sandbox", name: "Askwire sandbox" } as const;
export const BOT = { userId: "UBOT", botId: "B1", appId: "A1", name: "Askwire" } as const;
const OTHER_TEAM_ID = "TOUTSIDE";

export interface User {
  id: string;
  name: string;
  kind: "member" | "guest" | "outsider" | "bot" | "deactivated";
}

export interface Group {
  id: string;
  handle: string;
  members: string[];
}

export interface Channel {
  id: string;
  name: string;
  kind: "public" | "private" | "dm";
  members: Set<string>;
  archived: boolean;
}

export interface NewChannel {
  id: string;
  name?: string;
  /** Everyone so far, unless given. */
  members?: string[];
  private?: boolean;
  archived?: boolean;
  /** True unless given. */
  botInvited?: boolean;
}

export function teamOf(user: User): string {
  return user.kind === "outsider" ? OTHER_TEAM_ID : TEAM.id;
}

/** The workspace's people, user groups and conversations. Tests may change what it hands out. */
export class Directory {
  readonly users = new Map<string, User>();
  readonly groups = new Map<string, Group>();
  readonly channels = new Map<string, Channel>();

  constructor() {
    this.addUser({ id: "U1", name: "Developer" });
    this.addUser({ id: "U2", name: "Reviewer" });
    this.addUser({ id: "U3", name: "Operator" });
    this.addUser({ id: "UGUEST", name: "Guest", kind: "guest" });
    this.addUser({ id: "UOUTSIDER", name: "Outsider", kind: "outsider" });
    this.addGroup({ id: "S1", handle: "engineers", members: ["U1", "U2"] });
    this.addChannel({ id: "C1", name: "agents" });
    this.addUser({ id: BOT.userId, name: BOT.name, kind: "bot" });
  }

  /** A new user joins C1, unless `channels` says otherwise. */
  addUser({ id, name = id, kind = "member", channels = ["C1"] }: NewUser): User {
    const user = { id, name, kind };
    this.users.set(id, user);
    for (const channel of channels) this.channels.get(channel)?.members.add(id);
    return user;
  }

  addGroup({ id, handle = id.toLowerCase(), members }: Omit<Group, "handle"> & Partial<Group>): Group {
    const group = { id, handle, members };
    this.groups.set(id, group);
    return group;
  }

  addChannel({ id, name = id.toLowerCase(), archived = false, ...given }: NewChannel): Channel {
    const members = new Set(given.members ?? this.users.keys());
    if (given.botInvited === false) members.delete(BOT.userId);
    else members.add(BOT.userId);
    const channel: Channel = { id, name, kind: given.private ? "private" : "public", members, archived };
    this.channels.set(id, channel);
    return channel;
  }

  /** The conversation between a user and the bot: `DU1` for `U1`. */
  dm(userId: string): Channel {
    const id = `D${userId}`;
    const known = this.channels.get(id);
    if (known) return known;
    const members = new Set([userId, BOT.userId]);
    const channel: Channel = { id, name: "directmessage", kind: "dm", members, archived: false };
    this.channels.set(id, channel);
    return channel;
  }

  /** A channel by its id, or the DM of a user by theirs. */
  conversation(id: string): Channel | undefined {
    return this.users.has(id) ? this.dm(id) : this.channels.get(id);
  }

  isShared(channel: Channel): boolean {
    for (const id of channel.members) if (this.users.get(id)?.kind === "outsider") return true;
    return false;
  }
}

type NewUser = Pick<User, "id"> & Partial<User> & { channels?: string[] };

import type { Option } from "./block-kit/composition.ts";
import type { Channel, Group, User } from "./workspace/directory.ts";
import type { Message } from "./workspace/messages.ts";
import type { View } from "./workspace/views.ts";

/** What a person has typed or picked, by block id and then action id. */
export type Entered = Record<string, Record<string, string | Option[] | undefined> | undefined>;

export interface Drawn<Surface> {
  surface: Surface;
  entered: Entered;
}

/** A sample ask, from the side of the agent that posted it. */
export interface SampleAsk {
  key: string;
  title: string;
  request: object;
  state: "waiting" | "settled" | "closed";
  deliveries: { id: string; type: string; data: { text: string } }[];
}

/** Everything that the page draws for one person. */
export interface Screen {
  users: User[];
  groups: Group[];
  channels: Pick<Channel, "id" | "name" | "kind">[];
  messages: Drawn<Message>[];
  /** How many messages of the channel come before these. */
  earlier: number;
  /** The root first. */
  thread: Drawn<Message>[];
  modal?: Drawn<View>;
  home?: Drawn<View>;
  agent?: { samples: { name: string; label: string; hint: string }[]; asks: SampleAsk[]; trouble?: string };
}

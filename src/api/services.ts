import type { AdminService } from "../inbox/for-admins.ts";
import type { AgentService } from "../inbox/for-agents.ts";
import type { PeopleService } from "../inbox/for-people.ts";
import type { StartService } from "../inbox/for-starters.ts";
import type { PostService } from "../inbox/posting.ts";
import type { AddressGuard } from "../relay/address-guard.ts";
import type { Reads } from "../relay/reads.ts";
import type { Store } from "../store/store.ts";
import type { Authenticator } from "./auth.ts";

/** What the routes work with. */
export interface Services {
  auth: Authenticator;
  store: Store;
  posts: PostService;
  agents: AgentService;
  people: PeopleService;
  starts: StartService;
  admin: AdminService;
  reads: Reads;
  guard: AddressGuard;
  metrics: { render(): Promise<{ contentType: string; text: string }> };
  countSockets(): Promise<{ open: number; appId?: string }>;
  /** Why the server should get no traffic just now, if it should not. */
  whyNotReady(): Promise<string | undefined>;
}

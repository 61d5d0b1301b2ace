/** Who is looking at what. It lives in the address, so that reloading and going back both work. */
export interface Place {
  user: string;
  channel: string;
  thread: string;
  /** `home`, or `agent` where the window is too narrow to show the agent beside the rest. */
  tab: string;
  count: string;
}

export function here(): Place {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { user: "U1", channel: "C1", thread: "", tab: "", count: "100", ...given };
}

export function addressOf(changes: Partial<Place>): string {
  const entries = Object.entries({ ...here(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries).toString()}`;
}

import { byId } from "./dom.ts";
import { here } from "./place.ts";

const TOAST_MS = 6000;

interface Answer {
  error?: string;
  ack?: { acked: boolean };
  outcome?: string;
  blockErrors?: Record<string, string>;
}

let last: Promise<unknown> = Promise.resolve();
let toastTimer: ReturnType<typeof setTimeout> | undefined;

/** Does something as the current user. */
export function act(action: string, body: object = {}): Promise<Answer> {
  return request(action, { user: here().user, ...body });
}

/** Requests go one at a time, so that a submission never overtakes the typing before it. */
export function request(path: string, body: object): Promise<Answer> {
  const answering = last.then(async () => {
    const answer: Answer = await fetch(`/sandbox/${path}`, { method: "POST", body: JSON.stringify(body) })
      .then((response) => response.json())
      .catch(() => ({ error: "The sandbox has stopped." }));
    if (answer.error) toast(answer.error);
    else if (answer.ack?.acked === false) toast("The app did not acknowledge that within 3 seconds.");
    else if (answer.outcome === "failed") toast("The app answered with something that Slack would refuse.");
    return answer;
  });
  last = answering;
  return answering;
}

export function toast(text: string): void {
  const element = byId("toast");
  element.textContent = text;
  // Shown afresh, it comes above any open dialog.
  element.hidePopover();
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), TOAST_MS);
}

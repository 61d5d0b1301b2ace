import { hasEnded } from "../store/change.ts";
import type { SessionSettings } from "../store/records.ts";
import { Refusal } from "../wire/refusals.ts";
import { CUT_OFF_WORDS, type Session, type SessionUpdate } from "../wire/session.ts";
import type { Draft } from "./draft.ts";

export const sessionOf = (
  name: string,
  { state, label, error, start, runner }: SessionSettings,
): Session => ({
  name,
  state,
  label,
  error,
  brief: start?.brief,
  inbox: start?.inbox,
  runner,
});

const STOPPED = new Refusal("session_ended", "A person has stopped this session, and it cannot be revived.");

export function refuseStopped({ session }: Draft) {
  const { stoppedBy, cutOff } = session.settings ?? {};
  if (cutOff)
    return new Refusal("session_ended", `This session has ended for good: ${CUT_OFF_WORDS[cutOff]}.`);
  return stoppedBy && STOPPED;
}

/** Sets only what `update` names. Any word from a session shows that it lives, so this also revives it. */
export function touchSession(draft: Draft, update: SessionUpdate = {}) {
  const before = draft.session.settings;
  const state = update.state ?? (before && !hasEnded(draft.session) ? before.state : "running");
  const keepUnless = (given: string | null | undefined, kept?: string) =>
    given === undefined ? kept : (given ?? undefined);
  const settings: SessionSettings = {
    ...before,
    state,
    label: keepUnless(update.label, before?.label),
    webhookUrl: keepUnless(update.webhookUrl, before?.webhookUrl),
    error: state === "failed" ? (update.error ?? before?.error) : undefined,
  };
  if (JSON.stringify(settings) !== JSON.stringify(before)) {
    if (before && before.state !== state) draft.audit("session.changed", { state });
    draft.updateSession(settings);
  }
  return sessionOf(draft.session.name, settings);
}

export function endSession(draft: Draft, forGood: Pick<SessionSettings, "stoppedBy" | "cutOff"> = {}) {
  const { settings } = draft.session;
  if (settings?.state === "ended") return;
  draft.updateSession({ ...settings, state: "ended", ...forGood });
  draft.audit("session.changed", { state: "ended", by: forGood.stoppedBy, cause: forGood.cutOff });
}

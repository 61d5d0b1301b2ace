import type { Ack } from "../app/connection.ts";
import { controlsOf, findControl, ImpossibleAction } from "../block-kit/controls.ts";
import type { Control, ControlQuery } from "../block-kit/controls.ts";
import { viewOnWire } from "../web-api/views.ts";
import type { Message } from "../workspace/messages.ts";
import type { View } from "../workspace/views.ts";
import { controlOffering, Entries } from "./entries.ts";
import type { OptionQuery, Value } from "./entries.ts";
import { blockActions, interaction } from "./payloads.ts";
import type { Surface } from "./payloads.ts";
import { applySubmissionAck, objections } from "./submission.ts";
import type { Submission } from "./submission.ts";
import { until } from "./until.ts";
import { Writer } from "./writer.ts";

/** Values by input label, or just the text for a modal's only text input. */
export type Filling = Record<string, Value> | string;

/**
 * One person at their Slack client. They act on the snapshot that they are handed, so an old one
 * makes a late click. Whatever no person could do throws `ImpossibleAction`.
 */
export class Person extends Writer {
  readonly #entries = new Map<string, Entries>();

  notices(): Message[] {
    return this.workspace.messages.notices(this.user.id);
  }

  /** The modal on top. */
  modal(): View | undefined {
    return this.workspace.views.stack(this.user.id).at(-1);
  }

  home(): View | undefined {
    return this.workspace.views.home(this.user.id);
  }

  /** Presses a button, and confirms if it asks. */
  async click(surface: Surface, query: ControlQuery): Promise<Ack> {
    const control = this.#reach(surface, query);
    if (control.element.type !== "button") throw new ImpossibleAction(`"${control.label}" is not a button.`);
    const { type, text, value, style, url } = control.element;
    return this.#act(surface, control, { type, text, value, style, url });
  }

  /** Presses a button, and waits for the modal that it opens, pushes or redraws. */
  async open(surface: Surface, query: ControlQuery): Promise<View> {
    const before = this.modal();
    await this.click(surface, query);
    return until(this.workspace, () => this.modal() !== before && this.modal(), { sought: "a modal" });
  }

  /** Picks options, in the first control that has them unless `query` names one. */
  async select(surface: Surface, options: OptionQuery | OptionQuery[], query?: ControlQuery) {
    const wanted = [options].flat();
    const control = query ? findControl(surface, query) : controlOffering(surface, wanted);
    if (!control) throw new ImpossibleAction(`No control has the options ${JSON.stringify(wanted)}.`);
    return this.enter(surface, control, wanted);
  }

  /** Types or picks. The app hears of it, and so acknowledges it, only where Slack would tell it. */
  async enter(surface: Surface, query: ControlQuery, value: Value): Promise<Ack | undefined> {
    const control = this.#reach(surface, query);
    const entries = this.entries(surface);
    entries.set(control, value);
    this.#entries.set(keyOf(surface), entries);
    if (control.block.type === "input" && !control.block.dispatch_action) return undefined;
    return this.#act(surface, control, entries.stateOf(control));
  }

  async fill(filling: Filling, modal = this.#openModal()): Promise<void> {
    if (typeof filling !== "string") {
      for (const [label, value] of Object.entries(filling)) await this.enter(modal, label, value);
      return;
    }
    const [input, another] = controlsOf(modal).filter(({ element }) => element.type === "plain_text_input");
    if (!input || another) throw new ImpossibleAction("The modal does not have exactly one text input.");
    await this.enter(modal, input, filling);
  }

  /** Fills and submits the modal on top, or an earlier snapshot of one to submit it again. */
  async submit(filling: Filling = {}, modal = this.#openModal()): Promise<Submission> {
    if (!modal.submit) throw new ImpossibleAction("The modal has no submit button.");
    await this.fill(filling, modal);
    const entries = this.entries(modal);
    const complaints = controlsOf(modal).flatMap((control) => {
      const complaint = entries.complaint(control);
      return complaint ? [[control.blockId, complaint] as const] : [];
    });
    if (complaints.length > 0)
      return { ...objections("blocked", modal, Object.fromEntries(complaints)), modal };
    const ack = await this.api.context.connection.send("interactive", {
      ...interaction("view_submission", this.user),
      trigger_id: this.workspace.issueTrigger(this.user.id),
      view: viewOnWire(modal, entries.values(modal)),
      response_urls: [],
    });
    return applySubmissionAck(this.api, this.user.id, modal, ack);
  }

  /** Presses the modal's close button or, with `all`, its ×. */
  async closeModal({ all = false } = {}): Promise<Ack | undefined> {
    const modal = this.#openModal();
    const is_cleared = all || modal.clear_on_close === true;
    this.workspace.views.close(this.user.id, is_cleared ? undefined : modal.id);
    if (!modal.notify_on_close) return undefined;
    const view = viewOnWire(modal, this.entries(modal).values(modal));
    const payload = { ...interaction("view_closed", this.user), view, is_cleared };
    return this.api.context.connection.send("interactive", payload);
  }

  /** Tells the app that Home was opened. */
  async visitHome(): Promise<Ack | undefined> {
    if (this.user.kind === "outsider") throw new ImpossibleAction("An outsider cannot open this app's Home.");
    const home = this.home();
    return this.events.send({
      type: "app_home_opened",
      user: this.user.id,
      channel: this.workspace.directory.dm(this.user.id).id,
      tab: "home",
      view: home && viewOnWire(home),
      event_ts: this.workspace.messages.nextTs(),
    });
  }

  /** Opens Home, and waits until the app has published it afresh. */
  async openHome(): Promise<View> {
    const before = this.home();
    await this.visitHome();
    return until(this.workspace, () => this.home() !== before && this.home(), { sought: "Home" });
  }

  /** What this person has typed and picked there so far. */
  entries(surface: Surface): Entries {
    return this.#entries.get(keyOf(surface)) ?? new Entries();
  }

  #openModal(): View {
    const modal = this.modal();
    if (modal) return modal;
    throw new ImpossibleAction(`${this.user.id} has no modal open.`);
  }

  #reach(surface: Surface, query: ControlQuery): Control {
    if (surface.type === "message") this.joined(surface.channel);
    const { visibleTo = this.user.id } = surface;
    if (visibleTo !== this.user.id) throw new ImpossibleAction(`Only ${visibleTo} can see that.`);
    return findControl(surface, query);
  }

  #act(surface: Surface, { blockId, actionId }: Control, details: object): Promise<Ack> {
    const action = { ...details, block_id: blockId, action_id: actionId };
    const payload = blockActions(
      this.workspace,
      this.user,
      surface,
      action,
      this.entries(surface).values(surface),
    );
    return this.api.context.connection.send("interactive", payload);
  }
}

function keyOf(surface: Surface): string {
  return surface.type === "message" ? `${surface.channel}/${surface.ts}` : surface.id;
}

import { h } from "./dom.ts";
import { toMarkup } from "./names.ts";
import { here } from "./place.ts";
import { act, toast } from "./requests.ts";

export function drawComposer(label: string, inThread: boolean): HTMLElement {
  const box = h("textarea", { rows: 1, placeholder: label, ariaLabel: label });
  const broadcast = h("input", { type: "checkbox" });
  const form = h(
    "form.composer",
    {},
    box,
    h("button.send", { ariaLabel: "Send" }, "➤"),
    inThread && h("label.tick", {}, broadcast, "Also send to the channel"),
  );
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const typed = box.value.trim();
    if (!typed) return;
    if (inThread && typed.startsWith("/")) return toast("Slash commands do not work in threads.");
    box.value = "";
    const { error } = await send(
      typed,
      inThread && { ts: here().thread, broadcast: broadcast.checked, wait: 0 },
    );
    if (error) box.value ||= typed;
  };
  return form;
}

function send(typed: string, reply: object | false) {
  const { channel } = here();
  if (typed.startsWith("/")) return act("command", { channel, text: typed });
  return act(reply ? "reply" : "say", { channel, text: toMarkup(typed), ...reply });
}

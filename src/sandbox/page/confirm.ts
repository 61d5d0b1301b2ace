import type { Confirm } from "../block-kit/composition.ts";
import { h } from "./dom.ts";
import { drawText } from "./text.ts";

/** Asks first, where the control says to. */
export function confirmed(confirm: Confirm | undefined): Promise<boolean> {
  if (!confirm) return Promise.resolve(true);
  const yes = { className: `button ${confirm.style ?? "primary"}`, onclick: () => dialog.close("yes") };
  const dialog: HTMLDialogElement = h(
    "dialog.confirm",
    { role: "alertdialog", ariaLabel: confirm.title.text },
    h("header", {}, h("h2", {}, ...drawText(confirm.title))),
    h("div.body.text", {}, ...drawText(confirm.text)),
    h(
      "footer",
      {},
      h("button.button", { onclick: () => dialog.close() }, ...drawText(confirm.deny)),
      h("button", yes, ...drawText(confirm.confirm)),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

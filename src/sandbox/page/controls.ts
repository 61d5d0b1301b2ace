import type { Option } from "../block-kit/composition.ts";
import type { Interactive, TextInput } from "../block-kit/elements.ts";
import { optionsOf } from "../block-kit/walk.ts";
import type { Entered } from "../screen.ts";
import { confirmed } from "./confirm.ts";
import { h, present } from "./dom.ts";
import { act } from "./requests.ts";
import { drawText, isWebAddress } from "./text.ts";

/** The surface that a control is on: how the HTTP interface names it, and what is entered there. */
export interface Host {
  address: object;
  entered: Entered;
}

type Chooser = Exclude<Interactive, TextInput | { type: "button" }>;
type Pick = (positions: number[]) => Promise<boolean>;

let groups = 0;

export function drawControl(element: Interactive, host: Host, blockId = "", label?: string): HTMLElement {
  const actionId = element.action_id ?? "";
  const target = { ...host.address, wait: 0, control: { blockId, actionId } };
  const entry = host.entered[blockId]?.[actionId];
  if (element.type === "button") {
    const press = async () => {
      if (!(await confirmed(element.confirm))) return;
      if (element.url && isWebAddress(element.url)) window.open(element.url, "_blank", "noreferrer");
      await act("click", target);
    };
    const properties = { title: element.text.text, ariaLabel: element.accessibility_label };
    return h<"button">(
      `button.button.${element.style ?? ""}`,
      { ...properties, type: "button", onclick: () => void press() },
      ...drawText(element.text),
    );
  }
  if (isTyped(element)) {
    return drawTextInput(element, typeof entry === "string" ? entry : "", label, (value) => {
      void act("enter", { ...target, value });
    });
  }
  const values = Array.isArray(entry) ? entry.map(({ value }) => value) : [];
  const pick: Pick = async (value) => {
    const agreed = await confirmed(element.confirm);
    if (agreed) void act("enter", { ...target, value });
    return agreed;
  };
  return drawChooser(element, (option) => values.includes(option.value), label, pick);
}

function isTyped(element: Interactive): element is TextInput {
  return element.type.endsWith("_input");
}

function drawTextInput(
  element: TextInput,
  value: string,
  label: string | undefined,
  type: (text: string) => void,
) {
  const properties = {
    value,
    ariaLabel: label,
    placeholder: element.placeholder?.text,
    autofocus: element.focus_on_load,
  };
  const field =
    element.type === "plain_text_input" && element.multiline
      ? h("textarea.field", { ...properties, rows: 4 })
      : h("input.field", {
          ...properties,
          inputMode: element.type === "number_input" ? "decimal" : undefined,
        });
  field.oninput = () => type(field.value);
  return field;
}

function drawChooser(
  element: Chooser,
  chosen: (option: Option) => boolean,
  label: string | undefined,
  pick: Pick,
) {
  const options = optionsOf(element);
  const prompt =
    element.type === "overflow" ? "⋯" : ("placeholder" in element && element.placeholder?.text) || "Select";
  const ariaLabel = label ?? prompt;
  if (element.type === "static_select" || element.type === "overflow") {
    const menu = h(
      "select.field",
      { ariaLabel },
      h("option", { disabled: true, hidden: true }, prompt),
      ...options.map((option) => h("option", {}, option.text.text)),
    );
    let standing = (menu.selectedIndex = options.findIndex(chosen) + 1);
    menu.onchange = async () => {
      if (await pick([menu.selectedIndex - 1])) standing = menu.selectedIndex;
      menu.selectedIndex = standing;
    };
    return menu;
  }

  const kind = { type: element.type === "radio_buttons" ? "radio" : "checkbox", name: `group-${groups++}` };
  const boxes = options.map((option) => h("input", { ...kind, checked: chosen(option) }));
  const rows = options.map(({ text, description }, index) =>
    h(
      "label.tick",
      {},
      boxes[index],
      h("span", {}, ...drawText(text), description && h("small", {}, ...drawText(description))),
    ),
  );
  const list = h("div.ticks", { role: "group", ariaLabel }, ...rows);
  const summary = h("summary.field");
  let standing = options.map(chosen);
  const show = () => {
    for (const [index, box] of boxes.entries()) box.checked = standing[index] === true;
    const chips = options.map((option, index) => standing[index] && h("span.chip", {}, option.text.text));
    summary.replaceChildren(...(standing.includes(true) ? present(chips) : [h("span.prompt", {}, prompt)]));
  };
  list.onchange = async () => {
    const ticked = boxes.map((box) => box.checked);
    if (await pick([...ticked.keys()].filter((index) => ticked[index]))) standing = ticked;
    show();
  };
  show();
  return element.type === "multi_static_select" ? h("details.multi", {}, summary, list) : list;
}

import type { SampleAsk, Screen } from "../screen.ts";
import { byId, h, sync } from "./dom.ts";
import type { Part } from "./dom.ts";
import { addressOf } from "./place.ts";
import { request } from "./requests.ts";

const STATES = { waiting: "Waiting", settled: "Received", closed: "Taken back" };

export function showAgent(agent: Screen["agent"]): void {
  const { samples = [], asks = [], trouble = "" } = agent ?? {};
  byId("trouble").textContent = trouble;
  sync(
    byId("samples"),
    samples.map(({ name, label, hint }): Part => [
      name,
      () => h("button.sample", { onclick: () => void post(name) }, h("b", {}, label), h("small", {}, hint)),
    ]),
  );
  sync(
    byId("asks"),
    asks.map((ask): Part => [ask, () => drawAsk(ask)]),
  );
}

async function post(name: string): Promise<void> {
  const { error } = await request("samples/ask", { name });
  if (error) return;
  location.hash = addressOf({ channel: "C1", tab: "", thread: "" });
  byId("messages").scrollIntoView({ block: "end" });
}

function drawAsk({ key, title, state, request: body, deliveries }: SampleAsk): HTMLElement {
  const action = (label: string, path: string) =>
    h("button.link", { onclick: () => void request(`samples/${path}`, { key }) }, label);
  return h(
    "section.ask",
    { ariaLabel: title },
    h("header", {}, h("b", {}, title), h<"span">(`span.state.${state}`, {}, STATES[state])),
    drawJson("POST /v1/items", body),
    ...deliveries.map((delivery) =>
      h("div.delivery", {}, h("p.text", {}, delivery.data.text), drawJson(delivery.type, delivery)),
    ),
    state === "waiting" && h("footer", {}, action("Revise", "revise"), action("Take back", "close")),
  );
}

function drawJson(label: string, value: object): HTMLElement {
  return h("details", {}, h("summary", {}, label), h("pre", {}, JSON.stringify(value, null, 2)));
}

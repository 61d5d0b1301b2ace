import type { UnknownPart } from "../../src/wire/reading.ts";
import { isKnownResponse, type Response } from "../../src/wire/responses.ts";
import { needsNewerAskwire } from "../content/index.ts";
import { approval } from "./approval.ts";
import { choice } from "./choice.ts";
import { form } from "./form.ts";
import type { Asking } from "./kind.ts";
import { none } from "./none.ts";
import { task } from "./task.ts";
import { text } from "./text.ts";

const unknown = (response: UnknownPart): Asking => ({
  wants: { open: "asks", settled: "asked" },
  parts: [needsNewerAskwire("answer this", response)],
  controls: () => [],
  submit: "Submit",
  inputs: () => [],
  read: () => ({ errors: {} }),
});

export function askingFor(response: Response | UnknownPart): Asking {
  if (!isKnownResponse(response)) return unknown(response);
  switch (response.type) {
    case "approval":
      return approval;
    case "task":
      return task;
    case "choice":
      return choice(response);
    case "text":
      return text(response);
    case "form":
      return form(response);
    case "none":
      return none;
  }
}

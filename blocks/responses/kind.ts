import type { ActionsBlockElement, Button, InputBlock } from "@slack/types";
import type { Reply } from "../../src/wire/reply.ts";
import type { ModalKind, Target } from "../controls.ts";
import type { Entered } from "../inputs.ts";
import type { Part } from "../paging.ts";

/** A reply as entered, or what is wrong with it by the name of the input. */
type Reading = { reply: Reply } | { errors: Record<string, string> };

/** How one response is drawn and read back. */
export interface Asking {
  /** Follows the agent's name: "deploy-bot asks for approval". */
  wants: { open: string; settled: string };
  /** Whatever the agent wrote in the response that its controls cannot show whole. */
  parts?: Part[];
  /** One line above the controls. */
  hint?: string;
  /** A control that Slack does not take in a row of buttons. It goes above them. */
  picker?(target: Target): Part;
  controls(target: Target): ActionsBlockElement[];
  /** The way to say no, which needs no reading. */
  decline?(target: Target): Button;
  /** The reply that one of `controls` stands for. */
  pick?(pick: string, entered: Entered): Reply | undefined;
  /** The modal that `controls` open, and its title. */
  modal?: { kind: ModalKind; title: string };
  submit: string;
  inputs(target: Target, modal: ModalKind): InputBlock[];
  read(entered: Entered): Reading;
}

import { Fault } from "../../slack/checks.ts";
import { oneLine, print } from "../terminal.ts";

const line = (mark: string, subject: string, text: string) =>
  print(`${mark.padEnd(6)}${`${oneLine(subject)} `.padEnd(17)}${oneLine(text)}`);

/** Prints each finding as it is made. */
export class Report {
  faults = 0;

  /** Says whether all is well. */
  add(subject: string, finding: string | Fault): boolean {
    if (!(finding instanceof Fault)) {
      line("ok", subject, finding);
      return true;
    }
    this.faults++;
    line("FAIL", subject, finding.what);
    if (finding.fix) line("", "", `Fix: ${finding.fix}`);
    return false;
  }

  /** For what is neither right nor wrong, or could not be checked. */
  note(subject: string, text: string) {
    line("note", subject, text);
  }
}

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const steps = [];

export const onCleanUp = (step) => void steps.push(step);

async function takeSteps() {
  while (steps.length > 0) {
    try {
      await steps.pop()();
    } catch (error) {
      console.error(`Could not clean up: ${error.message}`);
    }
  }
}

let cleaning = Promise.resolve();

/** Ends whatever has been started so far, last first. Calls take turns, since a signal may come twice. */
export const cleanUp = () => (cleaning = cleaning.then(takeSteps));

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "askwire-bench-"));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

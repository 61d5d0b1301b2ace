import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** For each rule of the checker, edits to the built code that break it: `[file, old text, new text]`. */
export const BREAKS = {
  // One new item in twenty is acknowledged and never committed.
  "post-lost": [
    [
      "inbox/ledger.js",
      "await this.#store.commit(change)",
      "draft.item && !draft.read.item && Math.random() < 0.05 ? { card: null } : await this.#store.commit(change)",
    ],
  ],
  // A click is acknowledged first and committed afterwards.
  "answer-lost": [
    [
      "slack/actions.js",
      "const refusal = await route(",
      "await ack(); await new Promise((done) => setTimeout(done, 1000)); const refusal = await route(",
    ],
  ],
  // A second person's answer replaces the first.
  "two-outcomes": [["inbox/answer.js", "if (outcome && !notice && !vetoes)", "if (false)"]],
  // Undo works even after the agent has the answer.
  "undone-seen": [["inbox/undo.js", "if (!isExposed(state, draft.outcomeDelivery))", "if (true)"]],
  // An answer is not held.
  "held-seen": [["inbox/answer.js", "if (holdMs === 0)", "if (true)"]],
  // A click counts whatever question it was drawn for.
  "wrong-answer": [["slack/clicks.js", "const { round } = control;", "const { round } = known.item.state;"]],
  // A post whose reply was lost is sent again without a look in the channel.
  "card-wrong": [["slack/draw.js", "if (card.ts === null && card.inDoubt)", "if (false)"]],
  // A dead painter's lease lasts too long.
  "slow-resume": [["store/cards.js", "CARD_LEASE_MS = 25_000", "CARD_LEASE_MS = 75_000"]],
  // A database that is down is reported as a bug.
  surprise: [["api/problems.js", "if (isOutage(error))", "if (false)"]],
};

/** Copies the build into `folder`, so that neither a rebuild nor a broken rule touches the other. */
export function copyBuild(folder, brokenRule) {
  for (const name of ["dist", "migrations", "package.json"])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  for (const [file, before, after] of BREAKS[brokenRule] ?? []) {
    const path = join(folder, "dist/src", file);
    const code = readFileSync(path, "utf8");
    if (!code.includes(before))
      throw new Error(`Cannot break ${brokenRule}: ${file} no longer has ${before}`);
    writeFileSync(path, code.replace(before, after));
  }
}

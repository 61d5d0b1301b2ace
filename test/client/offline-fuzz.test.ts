import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FileFault } from "../../src/client/errors.ts";
import { parseOfflineFile } from "../../src/client/offline-file.ts";

const SOUND = [
  'type: decision\nsummary: "Use one queue"\ndetail:\n  why: |\n    Simpler.\n  tasks: [T1, T2]\nstatus: pending # soon\nrecorded_at: 2026-12-30\n',
  "key: deploy\ntitle: Deploy?\nresponse:\n  type: approval\nexpiresInSeconds: 60\nrecordedAt: 2026-12-30T10:00:00Z\nstatus: pending\n",
];

const SYNTAX = [
  "\n",
  "\r\n",
  "\t",
  "  ",
  ": ",
  "- ",
  "? ",
  "[",
  "]",
  "{",
  "}",
  '"',
  "'",
  "#",
  "|",
  "---\n",
  "\0",
];
const ODDITIES = [
  "&a ",
  "*a",
  "<<: ",
  "!!binary ",
  "!!set ",
  "~",
  ".inf",
  "1e999",
  "__proto__: ",
  "status: ",
  '"\\ud800"',
];

const edit = fc.record({
  at: fc.nat(140),
  remove: fc.nat(12),
  insert: fc.oneof(fc.constantFrom(...SYNTAX, ...ODDITIES), fc.string({ unit: "binary", maxLength: 4 })),
});

function outcomeOf(text) {
  try {
    const file = parseOfflineFile("2026-12-30-sample.yaml", text);
    if (!file) return "done";
    return text.slice(file.statusAt, file.statusAt + 7).toLowerCase();
  } catch (error) {
    if (error instanceof FileFault) return "refused";
    throw error;
  }
}

test("a damaged offline file is refused, or read with the place of its status, and nothing else is thrown", async () => {
  const outcomes = new Set();
  await fc.assert(
    fc.property(fc.constantFrom(...SOUND), fc.array(edit, { maxLength: 4 }), (sound, edits) => {
      const text = edits.reduce(
        (so, { at, remove, insert }) => so.slice(0, at) + insert + so.slice(at + remove),
        sound,
      );
      const outcome = outcomeOf(text);
      outcomes.add(outcome);
      expect(["pending", "refused", "done"]).toContain(outcome);
    }),
    { seed: 20_270_102, numRuns: 2000 },
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(["pending", "refused"]));
});

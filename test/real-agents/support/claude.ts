import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { binaryOf } from "./install.js";

const DUMMY_KEY = "dummy-key-for-a-scripted-model";

/** Puts `claude` on the machine's PATH, past its first-run questions and pointed at the scripted model. */
export function addClaude(machine, model) {
  const bin = join(machine.home, "bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(binaryOf("claude"), join(bin, "claude"));
  Object.assign(machine.env, {
    PATH: `${bin}:${machine.env.PATH}`,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  });
  machine.write(".claude.json", {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: { [machine.project]: { hasTrustDialogAccepted: true } },
  });
}

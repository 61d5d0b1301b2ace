import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { EVE_FOLDER } from "./install-eve.js";

export const EVE_ENV = { EVE_TELEMETRY_DISABLED: "1", EVE_PASSWORD: "password-for-tests" };

const FILES = {
  "package.json": `{ "name": "deployer", "type": "module", "dependencies": { "eve": "1.34.1" } }`,
  "agent/instructions.md": "Follow the script.",
  "agent/agent.ts": `
    import { defineAgent } from "eve";
    import { mockModel } from "eve/evals";
    import { think } from "./lib/think.js";
    export default defineAgent({
      model: mockModel(async ({ messages, tools, toolResults }) => {
        const said = messages.map(({ role, text }) => ({ role, content: text }));
        if (said.at(-1).role === "tool") said.at(-1).content = JSON.stringify(toolResults.at(-1).output);
        const { say, call, input } = await think(process.env.MODEL_URL, said, tools.map(({ name }) => name));
        return call ? { toolCalls: [{ name: call, input }] } : say;
      }),
    });`,
  "agent/tools/ask_question.ts": `export { askQuestion as default } from "eve/tools/ask_question";`,
  "agent/tools/deploy.ts": `
    import { writeFileSync } from "node:fs";
    import { defineTool } from "eve/tools";
    import { always } from "eve/tools/approval";
    import { z } from "zod";
    export default defineTool({
      description: "Deploy.",
      inputSchema: z.object({ command: z.string() }),
      approval: always(),
      execute() {
        writeFileSync(process.env.DEPLOYED_FILE, "");
        return "Deployed";
      },
    });`,
};

/** The files that the manual tells people to add, as it prints them. */
function documentedFiles() {
  const manual = readFileSync(new URL("../../../docs/sessions.md", import.meta.url), "utf8");
  return [...manual.matchAll(/```ts\n\/\/ (agent\/\S+)\n([^]*?)```/g)].map(([, path, text]) => [path, text]);
}

/** Builds an eve agent whose model is the scripted one. Gives its server's file, and a way to remove it. */
export async function buildEveAgent(machine) {
  const app = mkdtempSync(join(tmpdir(), "askwire-eve-"));
  for (const [path, text] of [...Object.entries(FILES), ...documentedFiles()]) {
    mkdirSync(dirname(join(app, path)), { recursive: true });
    writeFileSync(join(app, path), text);
  }
  cpSync(new URL("../../runner/support/think.js", import.meta.url), join(app, "agent/lib/think.js"));
  symlinkSync(join(EVE_FOLDER, "node_modules"), join(app, "node_modules"));
  await machine.run("env", ["-C", app, process.execPath, "node_modules/eve/bin/eve.js", "build"], EVE_ENV);
  return { server: join(app, ".output/server/index.mjs"), remove: () => rmSync(app, { recursive: true }) };
}

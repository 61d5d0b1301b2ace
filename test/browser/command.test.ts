import { exec } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { runSandbox } from "./sandbox-process.ts";

const shell = async (command) => JSON.parse((await promisify(exec)(command)).stdout);

test("the printed commands ask, approve and hear the answer, and real settings are left alone", async () => {
  const temporary = mkdtempSync(join(tmpdir(), "askwire-test-"));
  onTestFinished(() => rmSync(temporary, { recursive: true }));
  const sandbox = await runSandbox({
    TMPDIR: temporary,
    HOST: "not a host",
    DATABASE_URL: "not a database",
    SLACK_API_URL: "not an address",
    SLACK_BOT_TOKEN: "not a token",
  });
  onTestFinished(sandbox.stop);
  const [ask, approve] = sandbox.greeting.split("\n\n").filter((part) => part.startsWith("  curl"));

  const waiting = shell(ask);
  expect(await shell(approve)).toMatchObject({ ack: { acked: true } });
  await shell(approve.replace("Approve", "Send now"));
  expect(await waiting).toMatchObject({
    status: "answered",
    answer: { reply: "approved", by: [{ id: "U1" }] },
  });

  expect(readdirSync(temporary)).toHaveLength(1);
  expect(await sandbox.stop()).toBe(0);
  expect(readdirSync(temporary)).toEqual([]);
});

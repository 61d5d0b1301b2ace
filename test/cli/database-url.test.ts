import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readSettings } from "../../src/server/settings.ts";
import { deadPort } from "../support/command.ts";
import { newMachine, run, runningMachine, tokensOf } from "./installation.ts";

const ENOUGH = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_APP_TOKEN: "xapp-1" };
const urlWith = (password, user = "askwire", host = "db") =>
  [`postgres://${user}`, `${password}@${host}/askwire`].join(":");

/** Its user and password read as a host and a port of the test's own, so a misreading goes nowhere else. */
async function misleadingUrl(character) {
  const connected = vi.fn((socket) => socket.resetAndDestroy());
  const port = await deadPort(connected);
  return { connected, url: urlWith(`${port}${character}hunter2`, "127.0.0.1", `127.0.0.1:${port}`) };
}

test.each(["serve", "doctor", "setup", "db backup backup"])(
  "%s refuses a / in the password before it connects, and repeats none of the URL",
  async (command) => {
    const { slack, env } = await newMachine();
    const { connected, url } = await misleadingUrl("/");
    const ended = await run(command.split(" "), { ...env, ...tokensOf(slack), DATABASE_URL: url });
    expect(ended).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/DATABASE_URL.*%2F/) });
    expect(ended.stderr).not.toMatch(/127|hunter2/);
    expect(connected).not.toHaveBeenCalled();
  },
);

test("setup beside a running server does not keep such a URL either", async () => {
  const { slack, env } = await runningMachine();
  const { url } = await misleadingUrl("/");
  const { code, stderr } = await run(["setup"], { ...env, ...tokensOf(slack), DATABASE_URL: url });
  expect([code, stderr]).toEqual([1, expect.stringContaining("%2F")]);
});

test("a # in the password does not cut the URL short in a settings file", async () => {
  const { slack, env } = await newMachine();
  const { connected, url } = await misleadingUrl("#");
  writeFileSync(join(env.ASKWIRE_DATA_DIR, "settings.env"), `DATABASE_URL=${url}\n`);
  const { code, stderr } = await run(["serve"], { ...env, ...tokensOf(slack) });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Line 1 of .*settings.env.*quotes/)]);
  expect(connected).not.toHaveBeenCalled();
});

test.each([
  ...["sec/ret", "/secret", "12/34", "sec?ret", "12?a=b", "s@c/ret"].map((password) => urlWith(password)),
  "postgres://askwire:sec",
  "postgres://one:5432,two:65536/askwire",
])("%s is refused", (DATABASE_URL) => {
  expect(() => readSettings({ ...ENOUGH, DATABASE_URL })).toThrow(/^DATABASE_URL .*Percent-encode/);
});

test.each([
  ...["sec%2Fret", "s@c:r#t%"].map((password) => urlWith(password)),
  "postgres://",
  "postgresql://db/askwire?sslmode=require",
  "postgres://one:5432,two:5433",
  "postgres://askwire@[::1]:5432,two/askwire?target_session_attrs=primary",
  "postgres://::1/askwire",
  "postgres://%2Fvar%2Frun%2Fpostgresql/askwire",
  "postgres://askwire@/askwire?host=/cloudsql/project:region:name",
  "postgres:///askwire?host=/tmp&user=me@example.com",
])("%s is taken", (DATABASE_URL) => {
  expect(readSettings({ ...ENOUGH, DATABASE_URL }).databaseUrl).toBe(DATABASE_URL);
});

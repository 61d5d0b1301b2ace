import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

/** Starts the Chromium on PATH for a test file. Each page fails its test on an error or an outside request. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  return async function visit(url, viewport = { width: 1600, height: 900 }) {
    const page = await browser.newPage({ viewport });
    const problems = [];
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (entry) => /Content Security|Trusted/.test(entry.text()) && problems.push(entry.text()),
    );
    page.on(
      "request",
      (sent) => new URL(sent.url()).origin !== new URL(url).origin && problems.push(sent.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export function press(scope, label) {
  return scope.getByRole("button", { name: new RegExp(`^${label}…?$`) }).click();
}

export async function actAs(page, name) {
  await page.getByRole("link", { name: `Act as ${name}` }).click();
  await page.locator(`#people [aria-current][title="${name}"]`).waitFor();
}

export async function write(scope, text) {
  await scope.locator(".composer textarea").fill(text);
  await scope.locator(".composer textarea").press("Enter");
}

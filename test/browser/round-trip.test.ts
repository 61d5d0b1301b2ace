import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { actAs, press, useChromium, write } from "./chromium.ts";
import { runSandbox } from "./sandbox-process.ts";

const visit = useChromium();
let sandbox;
beforeAll(async () => void (sandbox = await runSandbox()));
afterAll(() => sandbox?.stop());
afterEach(async () => {
  // A modal that a failed test left open would cover the next one's page.
  await fetch(`${sandbox.page}/sandbox/close`, { method: "POST", body: '{"all":true}' });
  const { refusals } = await (await fetch(`${sandbox.page}/sandbox/refusals`)).json();
  if (refusals.length > 0) throw new Error(`Slack would have refused ${JSON.stringify(refusals)}`);
});

/** Posts a sample from the Agent panel. Each test uses one of its own. */
async function ask(sample, title, viewport?) {
  const page = await visit(sandbox.page, viewport);
  if (viewport) await page.getByRole("link", { name: "Agent", exact: true }).click();
  await page.locator(".sample", { has: page.getByText(sample, { exact: true }) }).click();
  const card = page.locator("#messages .message:not(.private)", { hasText: title }).last();
  const panel = page.locator(".ask", { hasText: title }).first();
  const delivery = async () => JSON.parse(await panel.locator(".delivery pre").last().textContent());
  const sendNow = async () => {
    await press(card, "Send now");
    await panel.getByText("Received", { exact: true }).waitFor({ state: "attached" });
    return (await delivery()).data.answer;
  };
  return { page, card, panel, delivery, sendNow, dialog: page.getByRole("dialog") };
}

test("a guest is refused privately, an approval is undone, and the agent hears only the decline", async () => {
  const { page, card, panel, sendNow } = await ask("Approval", "Deploy api 4.2");
  await actAs(page, "Guest");
  await press(card, "Approve");
  await page.getByText("Only visible to you").waitFor();
  await actAs(page, "Reviewer");
  for (const label of ["Approve", "Undo", "Decline"]) await press(card, label);
  expect(await sendNow()).toMatchObject({ reply: "declined", by: [{ id: "U2" }] });
  expect(await panel.locator(".delivery").count()).toBe(1);
});

test("several options are picked and submitted", async () => {
  const { card, sendNow } = await ask("Multi-choice", "Which regions");
  await card.locator("summary").click();
  await card.getByLabel("Europe").check();
  await card.getByLabel("Asia Pacific").check();
  await press(card, "Submit");
  expect(await sendNow()).toMatchObject({ choices: ["Europe", "Asia Pacific"] });
});

test("a form's values arrive typed", async () => {
  const { card, dialog, sendNow } = await ask("Form", "Size the new worker pool");
  await press(card, "Fill in");
  await dialog.getByLabel("Pool name").fill("<b>batch</b>");
  await dialog.getByLabel("Workers").fill("8");
  await dialog.getByLabel("Machine").selectOption("Large");
  await dialog.getByRole("checkbox").check();
  await dialog.locator("footer .primary").click();
  expect((await sendNow()).values.map(({ value }) => value)).toEqual(["<b>batch</b>", 8, "Large", true]);
  expect(await card.textContent()).toContain("<b>batch</b>");
});

test("a question in the thread is a comment, and an option's label is the answer", async () => {
  const { page, card, delivery, sendNow } = await ask("Choice", "Where should sessions");
  await card.hover();
  await press(card, "Reply in thread");
  await write(page.locator("#thread"), "What does Redis cost?");
  expect(await delivery()).toMatchObject({ type: "item.commented" });
  await write(page.locator("#thread"), "redis");
  expect(await sendNow()).toMatchObject({ choices: ["Redis"] });
});

test("a long plan is approved at the end of View all", async () => {
  const { card, dialog, sendNow } = await ask("Long plan", "orders migration");
  await press(card, "View all");
  expect(await card.getByRole("button", { name: "Approve" }).count()).toBe(0);
  await press(dialog, "Next");
  await dialog.getByText("orders_48").waitFor();
  await dialog.getByLabel("Approve").check();
  await dialog.locator("footer .primary").click();
  expect(await sendNow()).toMatchObject({ reply: "approved" });
});

test("a task is done from Home, and the slash command answers privately", async () => {
  const { page, card, sendNow } = await ask("Task", "Add a DNS record");
  await card.waitFor();
  await page.getByRole("link", { name: "App Home" }).click();
  await press(page.locator("#home"), "Done");
  await page.getByRole("link", { name: "# agents" }).click();
  expect(await sendNow()).toMatchObject({ reply: "done" });
  await write(page.getByRole("main"), "/askwire help");
  await page.locator(".message.private", { hasText: "/askwire token" }).waitFor();
});

test("the agent revises an ask and takes it back", async () => {
  const { card, panel } = await ask("Code review", "double charges");
  await press(panel, "Revise");
  await card.getByText("checked again").waitFor();
  await press(panel, "Take back");
  await card.getByText("No longer needed.").waitFor();
  expect(await card.getByRole("button", { name: "Approve" }).count()).toBe(0);
});

test("on a phone a question is posted and answered without scrolling sideways", async () => {
  const { page, card, dialog, sendNow } = await ask("Question", "maintenance banner", {
    width: 360,
    height: 740,
  });
  await press(card.locator(".blocks"), "Reply");
  await dialog.getByRole("textbox").fill("Back at three.");
  await dialog.locator("footer .primary").click();
  expect(await sendNow()).toMatchObject({ note: "Back at three." });
  expect(await page.locator("html").evaluate((html) => html.scrollWidth)).toBe(360);
  expect(
    await page.locator("#channel .scroller").evaluate((list) => list.scrollWidth - list.clientWidth),
  ).toBe(0);
});

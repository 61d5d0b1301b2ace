import { expect, test } from "vitest";
import {
  actions,
  button,
  connectApp,
  input,
  modal,
  option,
  plain,
  rich,
  section,
  standIn,
} from "../sandbox/stand-in.ts";
import { actAs, press, useChromium, write } from "./chromium.ts";

// The page's scripts exist only in the build.
const { startSandbox } = await import(new URL("../../dist/src/sandbox/sandbox.js", import.meta.url).href);

const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const ONE_PIXEL = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
const visit = useChromium();
const text = (words, style?) => ({ type: "text", text: words, style });

async function workspace(answer?) {
  const stood = await standIn({ echoes: false }, startSandbox);
  const received = await connectApp(stood.slack, (body) => answer?.(body, stood.web));
  return { ...stood, received, page: await visit(stood.slack.url) };
}

test("markup in any field stays text, and only web links are live", async () => {
  const { page, post } = await workspace();
  await post(
    { type: "header", text: plain(MARKUP) },
    { type: "context", elements: [plain(MARKUP)] },
    rich(text(MARKUP), { type: "link", url: "javascript:alert(1)", text: "script" }),
    { type: "table", rows: [[{ type: "raw_text", text: MARKUP }]] },
    actions(button(MARKUP), { type: "static_select", options: [option(MARKUP)] }),
  );
  const blocks = page.locator(".message .blocks");
  expect((await blocks.textContent()).split(MARKUP)).toHaveLength(7);
  expect(await blocks.locator("img, b, a").count()).toBe(0);
  expect(await page.title()).toBe("Askwire sandbox");
});

test("rich text keeps its structure, and code its every character", async () => {
  const { page, post } = await workspace();
  const code = "-\told  line\n+\tnew  line\n\n";
  await post({
    type: "rich_text",
    elements: [
      {
        type: "rich_text_section",
        elements: [text("both", { bold: true, italic: true }), { type: "user", user_id: "U2" }],
      },
      { type: "rich_text_list", style: "ordered", offset: 4, elements: rich(text("fifth")).elements },
      { type: "rich_text_quote", elements: [{ type: "link", url: "https://example.com/a", text: "source" }] },
      { type: "rich_text_preformatted", language: "diff", elements: [text(code)] },
    ],
  });
  const card = page.locator(".message .blocks");
  expect(await card.locator("i b").textContent()).toBe("both");
  expect(await card.locator(".mention").textContent()).toBe("@Reviewer");
  expect(await card.locator("ol").getAttribute("start")).toBe("5");
  expect(await card.locator("blockquote a").getAttribute("href")).toBe("https://example.com/a");
  expect(await card.locator("pre").textContent()).toBe(code);
});

test("an uploaded image is shown, and one by URL is never fetched", async () => {
  const { page, post, web } = await workspace();
  const { id } = (await web.filesUploadV2({ file: ONE_PIXEL, filename: "dot.gif" })).files[0].files[0];
  await post(
    { type: "image", alt_text: "uploaded", slack_file: { id } },
    { type: "image", alt_text: "remote", image_url: "https://charts.example/chart.png" },
  );
  await expect.poll(() => page.getByAltText("uploaded").evaluate((image) => image.naturalWidth)).toBe(1);
  expect(await page.getByRole("link", { name: "remote" }).count()).toBe(1);
});

test("a button that asks first sends nothing until it is confirmed", async () => {
  const { page, post, received } = await workspace();
  const confirm = { title: plain("Sure?"), text: plain("All 40."), confirm: plain("Yes"), deny: plain("No") };
  await post(actions(button("Approve all", { confirm }), button("Other")));
  for (const label of ["Approve all", "No", "Other", "Approve all", "Yes"]) await press(page, label);
  await expect
    .poll(() => received.map((click) => click.actions[0].action_id))
    .toEqual(["Other", "Approve all"]);
});

test("a modal shows errors beside their fields and keeps what was typed across a redraw", async () => {
  const view = modal(input("Reason", { type: "plain_text_input" }));
  const answers = [
    { response_action: "errors", errors: { reason: "Say more." } },
    { response_action: "update", view: { ...view, blocks: [section("Changed"), ...view.blocks] } },
  ];
  const { page, post, received } = await workspace(async ({ type, trigger_id }, web) => {
    if (type === "view_submission") return answers.shift();
    await web.views.open({ trigger_id, view });
  });
  await post(actions(button("Reply")));
  await press(page, "Reply");
  const dialog = page.getByRole("dialog");
  await press(dialog, "Send");
  await dialog.getByText("Please complete this required field.").waitFor();
  await dialog.getByLabel("Reason").pressSequentially("because");
  for (const shown of ["Say more.", "Changed"]) {
    await press(dialog, "Send");
    await dialog.getByText(shown).waitFor();
  }
  expect(await dialog.getByLabel("Reason").inputValue()).toBe("because");
  await press(dialog, "Send");
  await dialog.waitFor({ state: "hidden" });
  expect(received.at(-1).view.state.values.reason.value.value).toBe("because");
});

test("a private notice is drawn for its reader alone", async () => {
  const { page, web } = await workspace();
  await web.chat.postEphemeral({ channel: "C1", user: "U1", text: "Just for you" });
  await page.getByText("Just for you").waitFor();
  await actAs(page, "Reviewer");
  expect(await page.getByText("Just for you").count()).toBe(0);
});

test("what is typed reaches the app in Slack's markup, and a draft outlives new messages", async () => {
  const { page, post, received } = await workspace();
  const channel = page.getByRole("main");
  await write(channel, "@Reviewer is a < b? https://example.com/x.");
  await expect.poll(() => received[0]?.event.text).toBe("<@U2> is a &lt; b? <https://example.com/x>.");
  await channel.locator("textarea").fill("half a thought");
  await post(section("Meanwhile"));
  await page.getByText("Meanwhile").waitFor();
  expect(await channel.locator("textarea").inputValue()).toBe("half a thought");
});

test("a permalink opens its message's thread", async () => {
  const { page, post, web } = await workspace();
  const { ts } = await post(section("Linked"));
  await page.goto((await web.chat.getPermalink({ channel: "C1", message_ts: ts })).permalink);
  expect(await page.locator("#thread .blocks").textContent()).toBe("Linked");
});

test("following a permalink in a message keeps the reader who they are", async () => {
  const { page, post, web } = await workspace();
  const { ts } = await post(section("Linked"));
  const { permalink } = await web.chat.getPermalink({ channel: "C1", message_ts: ts });
  await post(rich({ type: "link", url: permalink, text: "See the card" }));
  await actAs(page, "Operator");
  await page.getByText("See the card").click();
  expect(await page.locator("#thread .blocks").textContent()).toBe("Linked");
  expect(page.url()).toContain("user=U3");
});

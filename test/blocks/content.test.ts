import { describe, expect, test } from "vitest";
import { renderCard } from "../../blocks/card.ts";
import { ofType, pagesOf, sketch, textOf } from "./reading.ts";
import { markdown, viewOf } from "./views.ts";

const bodyOf = (block, drawing) => renderCard(viewOf({ blocks: [block] }), drawing).blocks.slice(2, -1);
const shown = (text) => sketch(bodyOf(markdown(text)));

describe("Markdown", () => {
  test.each([
    ["headings and paragraphs", "# Plan\n\nOne\ntwo\n\nThree", "**Plan**\nOne\ntwo\n\nThree"],
    ["nested emphasis", "*a **b*** ~~c~~ `d`", "_a __**b**_ ~c~ `d`"],
    ["nested lists", "1. a\n   - b\n     - c\n2. d", "1. a\n  • b\n    • c\n2. d"],
    ["task lists", "- [ ] a\n- [x] b", "• ☐ a\n• ☑ b"],
    ["the numbers that the author wrote", "3. a\n7. b\n8. c", "3. a\n7. b\n8. c"],
    ["a list numbered 1, 1, 1", "1. a\n1. b\n1. c", "1. a\n2. b\n3. c"],
    ["a list from 0", "0. a\n1. b", "• 0. a\n1. b"],
    ["code between steps", "1. a\n   ```sh\n   ls\n   ```\n2. b", "1. a\n```sh\nls\n```\n2. b"],
    ["quotes", "> a\n>\n> - b\n>\n> > c", "> a\n| • b\n> › c"],
    ["rules", "a\n\n---\n\nb", "a\n---\nb"],
    [
      "a narrow table as a grid",
      "a|b\n-|-:\nxyz|1\nx|100",
      "```\na      b\n───  ───\nxyz    1\nx    100\n```",
    ],
    [
      "a table with links as entries",
      "a|b\n-|-\nx|<https://e.com/>",
      "• **a**: x\n**b**: [https://e.com/](https://e.com/)",
    ],
    ["HTML as text", "<b>x</b> Array<string> <!-- hidden -->", "<b>x</b> Array<string> <!-- hidden -->"],
    ["file names as text", "setup.py and main.rs", "setup.py and main.rs"],
    [
      "an inline image as a link",
      "![chart](https://e.com/c.png)",
      "[Image: chart (e.com)](https://e.com/c.png)",
    ],
    ["a reference link", "[a][1]\n\n[1]: https://e.com/", "[a (e.com)](https://e.com/)"],
  ])("shows %s", (_, text, drawn) => expect(shown(text)).toBe(drawn));

  test.each([
    ["an unused link definition", "a\n\n[//]: # (SECRET)"],
    ["a second definition of a link", "[a]\n\n[a]: https://e.com\n[a]: https://e.com/SECRET"],
    ["a link's title", '[a](https://e.com "SECRET")'],
    ["the title of an image in a link", '[![a](https://e.com/i "SECRET")](https://e.com)'],
    ["a link in an image's alt text", "![[a](SECRET)](https://e.com/i)"],
    ["a cell beyond the heading", "a|b\n-|-\n1|2|SECRET"],
    ["a cell beyond the heading that follows a >", "|a|\n|-|\n|>|SECRET|"],
    ["the heading of an empty column", `${"a".repeat(70)}|SECRET\n-|-\n1|`],
    ["words after a fence's language", "```sh SECRET\nls\n```"],
    ["the one word on an empty fence", "```SECRET\n```"],
    ["text under 200 quotes", `${">".repeat(200)} SECRET`],
    ["text under 200 lists", `${"- ".repeat(200)}SECRET`],
  ])("does not hide %s", (_, text) => expect(textOf(bodyOf(markdown(text)))).toContain("SECRET"));

  test("is the same with Windows line ends or a byte order mark", () => {
    const text = "# a\n\n- b\n\n```\nc\nd\n```\n\nx|y\n-|-\n1|2\n";
    expect(shown(text.replaceAll("\n", "\r\n"))).toBe(shown(text));
    expect(shown(`\ufeff${text}`)).toBe(shown(text));
  });

  test("that is mostly markup is shown as written", () => {
    const text = "*a* ".repeat(600);
    expect(shown(text)).toBe(`\`\`\`\n${text}\n\`\`\``);
  });

  test("does not repeat a long heading for each row of a table", () => {
    const heading = "h".repeat(70);
    expect(shown(`${heading}|b\n-|-\n1|2\n3|`)).toBe(`• **${heading}**  │  **b**\n• 1  │  2\n• 3  │  –`);
  });

  test("keeps struck text struck in the plain drawing", () => {
    expect(textOf(bodyOf(markdown("do ~~not~~ run"), { detail: "plain" }))).toBe("do ~~not~~ run");
  });
});

describe("links", () => {
  test.each([
    ["[https://github.com](https://evil.example/x)", "https://github.com (evil.example)"],
    ["<https://github.com@evil.example/>", "https://github.com@evil.example/ (evil.example)"],
    ["<https://gіthub.com/>", "https://gіthub.com/ (xn--gthub-n2e.com)"],
    ["https://e.com/a_b_c", "https://e.com/a_b_c"],
  ])("%s cannot hide its host", (text, label) => {
    expect(ofType(bodyOf(markdown(text)), "link").map((link) => link.text)).toEqual([label]);
  });

  test.each(["javascript:alert(1)", "slack://open", "mailto:a@e.com", "docs/x.md"])(
    "%s is shown and not live",
    (address) => {
      expect(shown(`[a](${address})`)).toBe(`a (${address})`);
    },
  );

  test("a link block names its host", () => {
    expect(sketch(bodyOf({ type: "link", label: "Run", url: "https://ci.example/1" }))).toContain(
      "[Run (ci.example)](https://ci.example/1)",
    );
  });
});

describe("invisible characters", () => {
  test.each([
    ["a\u202eb", "a⟨U+202E⟩b"],
    ["a&#x202e;b", "a⟨U+202E⟩b"],
    ["a\u200b\u200b\u200bb", "a⟨U+200B×3⟩b"],
    ["a\u{e0041}\u001b\u3164b", "a⟨U+E0041⟩⟨U+001B⟩⟨U+3164⟩b"],
    ["r\u200dm\ufe0f", "r⟨U+200D⟩m⟨U+FE0F⟩"],
  ])("%j is written out", (text, drawn) => expect(shown(text)).toBe(drawn));

  test.each(["👩🏽‍💻 ❤️‍🔥 ⚠️ 1️⃣", "می‌خواهم", "日本語 é"])("%s is left as it is spelt", (text) =>
    expect(shown(text)).toBe(text),
  );
});

describe("code", () => {
  test("is exact to the character across pages", () => {
    const lines = `\n\tif (a < b && c) { *x* = \`<!channel>\`; }  \r\n\n`.repeat(160);
    const blocks = [lines, "😀".repeat(8000), lines].map((text) => ({ type: "code", text }));
    const pages = pagesOf(viewOf({ blocks }));
    expect(pages.length).toBeGreaterThan(3);
    expect(textOf(ofType(pages, "rich_text_preformatted"))).toBe(blocks.map(({ text }) => text).join(""));
  });

  test.each([
    ["acme/api", "https://github.com/acme/api/blob/abcdef123/src/a%20%23b.ts#L3-L9"],
    ["https://gitlab.com/acme/api.git", "https://gitlab.com/acme/api/-/blob/abcdef123/src/a%20%23b.ts#L3-9"],
    [
      "https://bitbucket.org/acme/api/",
      "https://bitbucket.org/acme/api/src/abcdef123/src/a%20%23b.ts#lines-3:9",
    ],
  ])("in %s links to the file at its commit", (repo, url) => {
    const block = { type: "code", repo, path: "src/a #b.ts", sha: "abcdef123", startLine: 3, endLine: 9 };
    expect(ofType(bodyOf(block), "link").map((link) => link.url)).toEqual([url]);
  });

  test("a diff counts a removed SQL comment, and not the file's heading", () => {
    const text = "--- a/x.sql\n+++ b/x.sql\n@@ -1,2 +1 @@\n--- old\n-select 1\n+select 2\n";
    expect(textOf(bodyOf({ type: "diff", text }))).toBe(`Diff  +1 −2${text}`);
  });
});

describe("images", () => {
  const byUrl = { type: "image", alt: "Latency", url: "https://e.com/a.png" };
  const upload = { type: "image", alt: "Latency", fileId: "f1" };
  const files = { f1: "F0SLACK" };

  test("are shown by address and by upload", () => {
    expect(sketch(bodyOf(byUrl))).toBe("<image https://e.com/a.png: Latency>");
    expect(sketch(bodyOf(upload, { files }))).toBe("<image F0SLACK: Latency>");
  });

  test("become a link when Slack cannot fetch them", () => {
    expect(sketch(bodyOf(byUrl, { detail: "linked-images" }))).toContain(
      "[Latency (e.com)](https://e.com/a.png)",
    );
  });

  test.each([{}, { files, detail: "linked-images" }, { files, detail: "plain" }])(
    "an upload drawn with %j says that it is missing",
    (drawing) => {
      expect(textOf(bodyOf(upload, drawing))).toContain("could not be shown: Latency");
    },
  );
});

import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { attachedFiles, markdownFromSlack, opensWithMention } from "../../src/slack/markup.ts";

const text = (words, style?) => ({ type: "text", text: words, style });
const section = (...elements) => ({ type: "rich_text_section", elements });
const richText = (...elements) => ({ type: "rich_text", elements });
const fromTree = (...parts) => markdownFromSlack({ text: "fallback", blocks: [richText(...parts)] });
const list = (style, items, more?) => ({
  type: "rich_text_list",
  style,
  elements: items.map((item) => section(text(item))),
  ...more,
});

describe("the rich_text tree", () => {
  test.each([
    ["snake_case *.ts &amp; <@U1>", [text("snake_case *.ts &amp; <@U1>")]],
    [
      "**use _this_** ~~not~~",
      [
        text("use ", { bold: true }),
        text("this ", { bold: true, italic: true }),
        text("not", { strike: true }),
      ],
    ],
    ["`` `a` ``", [text("`a`", { code: true })]],
    [
      "`sh run.sh`",
      [
        text("sh ", { code: true }),
        { type: "link", url: "http://run.sh", text: "run.sh", style: { code: true } },
      ],
    ],
    [
      "@U1@S1#C1@here",
      [
        { type: "user", user_id: "U1" },
        { type: "usergroup", usergroup_id: "S1" },
        { type: "channel", channel_id: "C1" },
        { type: "broadcast", range: "here" },
      ],
    ],
    [
      "👍🏽:shipit:",
      [
        { type: "emoji", name: "+1", unicode: "1f44d-1f3fd" },
        { type: "emoji", name: "shipit" },
      ],
    ],
    ["[the run](https://example.com/1)", [{ type: "link", url: "https://example.com/1", text: "the run" }]],
    ["[a\\]](<https://example.com/(1>)", [{ type: "link", url: "https://example.com/(1", text: "a]" }]],
    ["https://example.com/1", [{ type: "link", url: "https://example.com/1" }]],
    [
      "https://example.com/long",
      [{ type: "link", url: "https://example.com/long", text: "example.com/l…", truncated: true }],
    ],
    ["deploy.sh", [{ type: "link", url: "http://deploy.sh", text: "deploy.sh" }]],
    ["[Plan](https://example.com)", [{ type: "a_later_kind", url: "https://example.com", text: "Plan" }]],
  ])("gives %s", (markdown, elements) => expect(fromTree(section(...elements))).toBe(markdown));

  test("code stays exact, inside a fence that it cannot close", () => {
    const code = "  a && b <c>\n\n```\n\t*d* ";
    const part = { type: "rich_text_preformatted", language: "sh", elements: [text(code)] };
    expect(fromTree(section(text("Run:\n")), part)).toBe(`Run:\n\n\`\`\`\`sh\n${code}\n\`\`\`\``);
  });

  test("lists keep their nesting and numbers", () => {
    const parts = [
      list("ordered", ["a"]),
      list("bullet", ["b", "c"], { indent: 1 }),
      list("ordered", ["d"], { offset: 1 }),
    ];
    expect(fromTree(...parts)).toBe("1. a\n    - b\n    - c\n2. d");
  });

  test("a number that Slack turned into an empty list is the number again", () => {
    expect(fromTree(list("ordered", [""], { offset: 1 }))).toBe("2.");
  });

  test("a quote ends before the person's own words", () => {
    const quote = { type: "rich_text_quote", elements: [text("a\nb")] };
    expect(fromTree(quote, section(text("no")))).toBe("> a\n> b\n\nno");
  });
});

describe("mrkdwn, where there is no tree", () => {
  test.each([
    ["a &amp;&amp; b &lt;@U1&gt; &amp;lt;", "a && b <@U1> &lt;"],
    ["<@U1|dev> <#C1|ops> <!subteam^S1|@ops> <!here>", "@U1 #C1 @S1 @here"],
    ["<https://example.com?a=1&amp;b=2|the run>", "[the run](https://example.com?a=1&b=2)"],
    ["<http://deploy.sh|deploy.sh> <mailto:a@example.com|a@example.com>", "deploy.sh a@example.com"],
    ["<!date^1^{date}|1 January>", "1 January"],
    ["*bold* _italic_ ~gone~", "**bold** _italic_ ~~gone~~"],
    ["2*3*4, *.ts and *.js, ~/a ~/b", "2*3*4, *.ts and *.js, ~/a ~/b"],
    ["`*a* <http://b.sh|c>`", "`*a* c`"],
    ["Run ```  *a* &gt; b\n• c``` now", "Run\n\n```\n  *a* > b\n• c\n```\n\nnow"],
    ["&gt; asked\nno", "> asked\n\nno"],
    ["• a\n• b", "- a\n- b"],
  ])("%j gives %j", (mrkdwn, markdown) => expect(markdownFromSlack({ text: mrkdwn })).toBe(markdown));
});

test("a pasted table follows the text, and an unfurl is left out", () => {
  const raw = (words) => ({ type: "raw_text", text: words });
  const rows = [[raw("Host")], [richText(section(text("a|b\nc"))), null, { type: "raw_number", value: 3 }]];
  const attachments = [
    { blocks: [{ type: "table", rows }] },
    { blocks: [richText(section(text("approve")))] },
  ];
  expect(markdownFromSlack({ text: "See:", attachments })).toBe(
    "See:\n\n| Host |  |  |\n| --- | --- | --- |\n| a\\|b<br>c |  | 3 |",
  );
});

test("attached files are named on one line", () => {
  expect(attachedFiles({ files: [{ name: "a\nb.log" }, { id: "F1" }] })).toBe(
    "Attached in Slack: `a b.log`, a file",
  );
  expect(attachedFiles({ text: "hello" })).toBe("");
});

test.each([
  ["<@U1> can you look?", "U1"],
  [" *<@W2|dev>*", "W2"],
  ["<!subteam^S3|@ops> look", "S3"],
  ["ask <@U1>", undefined],
  ["&lt;@U1&gt;", undefined],
  ["<#C1> is the channel", undefined],
])("%j opens with the mention of %s", (mrkdwn, id) => expect(opensWithMention(mrkdwn)).toBe(id));

describe("for any message", () => {
  const options = { seed: 1, numRuns: 500 };
  const marks = fc.constantFrom(..."*_~`<>|&@!\n •".split(""), "```", "&amp;", "&gt;", "word");
  const typed = fc.array(marks, { size: "medium" }).map((pieces) => pieces.join(""));

  test("no word is lost from a tree, whatever the styles", async () => {
    const style = fc.record({
      bold: fc.boolean(),
      italic: fc.boolean(),
      strike: fc.boolean(),
      code: fc.boolean(),
    });
    const property = fc.property(fc.array(fc.tuple(typed, style)), (runs) => {
      const markdown = fromTree(section(...runs.map(([words, each]) => text(words, each))));
      expect(markdown.match(/word/g)).toEqual(
        runs
          .map(([words]) => words)
          .join("")
          .match(/word/g),
      );
    });
    await fc.assert(property, options);
  });

  test("no word is lost from mrkdwn", async () => {
    const property = fc.property(typed, (words) => {
      const escaped = words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      expect(markdownFromSlack({ text: escaped }).match(/word/g)).toEqual(words.match(/word/g));
    });
    await fc.assert(property, options);
  });

  test("a tree of the wrong shape still gives text", async () => {
    const types = ["rich_text", "rich_text_list", "rich_text_preformatted", "table", "emoji", "link", "text"];
    const odd = fc.jsonValue({ maxDepth: 1 });
    const tree = (depth) => {
      const children = depth === 0 ? odd : fc.oneof(odd, fc.array(tree(depth - 1), { maxLength: 3 }));
      const fields = { text: odd, style: odd, url: odd, unicode: odd, indent: odd, rows: fc.array(odd) };
      return fc.record({ type: fc.constantFrom(...types), elements: children, ...fields });
    };
    const property = fc.property(typed, fc.array(tree(3), { maxLength: 4 }), (words, blocks) => {
      expect(markdownFromSlack({ text: words, blocks, attachments: [{ blocks }] })).not.toContain("[object");
    });
    await fc.assert(property, { ...options, numRuns: 200 });
  });
});

import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decisionFor } from "../../src/agents/claude-code/decisions.ts";
import { ownToolOf } from "../../src/agents/claude-code/own-tools.ts";
import { cardsFor } from "../../src/agents/claude-code/tool-cards.ts";
import { spread } from "../../src/agents/prompts/spread.ts";
import { post } from "../../src/wire/post.ts";

const cardOf = (tool, input) => cardsFor({ tool, input, cwd: "/shop" })[0];
const textsOf = ({ blocks }) => blocks.map(({ text }) => text);
const by = [{ id: "U1" }];

describe("a card", () => {
  test("shows a command as code, with every other argument and where it runs", () => {
    const command = 'git commit -m "Fix \\"it\\""\ngit push';
    expect(cardOf("Bash", { command, dangerouslyDisableSandbox: true, newerOption: ["a.com"] })).toEqual({
      title: "Run a command",
      blocks: [
        { type: "code", language: "bash", text: command },
        {
          type: "code",
          text: "dangerouslyDisableSandbox: true\nnewerOption:\n  - a.com\nworking folder: /shop",
        },
      ],
      response: { type: "approval" },
    });
  });

  test("has a command in its title only where all of it fits", () => {
    expect(cardOf("Bash", { command: "npm test" }).title).toBe("Run a command: npm test");
    expect(cardOf("Bash", { command: `ls ${"a".repeat(160)}` }).title).toBe("Run a command");
  });

  test("shows an edit as a diff, and says when it replaces every match", () => {
    const edit = {
      file_path: "/shop/src/a.ts",
      old_string: "a\nb\nc",
      new_string: "a\nB\nc",
      replace_all: true,
    };
    const card = cardOf("Edit", edit);
    expect(card.title).toBe("Edit src/a.ts");
    expect(textsOf(card)).toEqual(["file_path: /shop/src/a.ts\nreplace_all: true", " a\n-b\n+B\n c"]);
    expect(cardOf("Edit", { ...edit, file_path: "/etc/hosts" }).title).toBe("Edit /etc/hosts");
  });

  test("has a diff from which both texts can be rebuilt", async () => {
    const lines = fc.array(fc.constantFrom("", "a", "b", "+a", "-b", " "), { maxLength: 900, size: "max" });
    await fc.assert(
      fc.property(lines, lines, (before, after) => {
        const [old_string, new_string] = [before.join("\n"), after.join("\n")];
        fc.pre(old_string !== new_string);
        const diff = cardOf("Edit", { file_path: "a", old_string, new_string }).blocks[1].text.split("\n");
        const without = (sign) =>
          diff
            .filter((line) => line[0] !== sign)
            .map((line) => line.slice(1))
            .join("\n");
        expect([without("+"), without("-")]).toEqual([old_string, new_string]);
      }),
      { seed: 5, numRuns: 40 },
    );
  });

  test("shows any other tool's arguments without escapes, and no value can pass for a name", () => {
    const card = cardOf("mcp__db__query", {
      sql: 'select "a"\nreadOnly: true',
      readOnly: false,
      limit: "10",
      "a\nb": {},
    });
    expect(card.title).toBe("Use query of db");
    expect(textsOf(card)[1]).toBe(
      'sql: |\n  select "a"\n  readOnly: true\nreadOnly: false\nlimit: "10"\n"a\\nb": {}',
    );
  });

  test("lists the arguments of a known tool whose input has another shape", () => {
    expect(textsOf(cardOf("Bash", { command: ["rm", "x"] }))[1]).toBe("command:\n  - rm\n  - x");
    expect(textsOf(cardOf("Write", { file_path: "/a", content: "" }))[1]).toBe('file_path: /a\ncontent: ""');
  });

  test("keeps all of a long question, a long description and a preview, within the wire's bounds", () => {
    const [question, description] = ["Why? ".repeat(50), "Because. ".repeat(80)];
    const options = [
      { label: "A", description },
      { label: "B", description: "Short", preview: "<b>" },
    ];
    const card = cardOf("AskUserQuestion", {
      questions: [{ question, header: "Reason", options, multiSelect: true }],
    });
    expect(post.parse({ key: "a", ...card })).toMatchObject({
      title: "Reason",
      response: { multiple: true },
    });
    expect(textsOf(card)).toEqual([question, `A\n\n${description}`, "B\n\n<b>"]);
  });
});

describe("a text that is too long for one block", () => {
  const write = (content) => spread(cardOf("Write", { file_path: "/shop/a.txt", content }));

  test("is spread over several, between lines, to the last character", () => {
    const content = "a line 😀\n".repeat(5000);
    const card = post.parse(Object.assign({ key: "a" }, write(content)));
    expect(textsOf(card).slice(1).join("")).toBe(content);
    for (const text of textsOf(card).slice(1)) expect(text).toMatch(/\n$/);
  });

  test.each([
    ["past eight blocks", "a line\n".repeat(8100), /8 blocks/],
    ["with a line that fills a block", "a".repeat(8001), /a line of over/],
    [
      "with a credential",
      `X=ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8\n${"true\n".repeat(2000)}echo $X | sh`,
      /holds a GitHub token/,
    ],
  ])("is refused %s", (_name, content, why) => {
    expect(write(content)).toMatchObject({ code: "too_large", detail: expect.stringMatching(why) });
  });
});

describe("a decision", () => {
  const command = { tool: "Bash", input: { command: "ls" } };
  const questions = [{ question: "Which?", options: [{ label: "A" }, { label: "B" }] }];

  test("allows only on a person's approval", () => {
    for (const answers of [[], [{ reply: "approved", by: [] }], [{ reply: "acknowledged", by }]])
      expect(decisionFor(command, answers)).toBeUndefined();
    expect(decisionFor({ tool: "AskUserQuestion", input: { questions } }, [])).toBeUndefined();
  });

  test("carries a decline's note, and who gave it", () => {
    expect(decisionFor(command, [{ reply: "declined", note: "Use git", by }])).toEqual({
      behavior: "deny",
      message: 'In Slack, U1 declined. Note: "Use git"',
    });
  });

  test("leaves plan mode for the mode that asks", () => {
    const decision = decisionFor({ tool: "ExitPlanMode", input: { plan: "Do it" } }, [
      { reply: "approved", by },
    ]);
    expect(decision.updatedPermissions).toEqual([
      { type: "setMode", mode: "default", destination: "session" },
    ]);
  });

  test("drops answers and notes that the model wrote itself", () => {
    const input = {
      questions,
      answers: { "Deploy?": "Yes" },
      annotations: { "Which?": { notes: "And deploy" } },
    };
    const decision = decisionFor({ tool: "AskUserQuestion", input }, [
      { reply: "chose", choices: ["A", "B"], by },
    ]);
    expect(decision.updatedInput).toEqual({ questions, answers: { "Which?": "A, B" } });
  });
});

test.each([
  ["mcp__plugin_askwire_askwire__read_inbox", "plugin", "read_inbox"],
  ["mcp__askwire__read_inbox", "user", "read_inbox"],
  ["mcp__askwire__read_inbox", "project", undefined],
  ["mcp__plugin_askwire_askwire__read_inbox", "project", undefined],
  ["mcp__plugin_askwire_askwire__run_shell", "plugin", undefined],
  ["mcp__askwire__x__read_inbox", "user", undefined],
  ["mcp__not_askwire__read_inbox", "user", undefined],
])("%s from a %s server is Askwire's own tool %s", (tool_name, source, own) => {
  expect(ownToolOf({ tool_name, mcp_server: { source } })).toBe(own);
});

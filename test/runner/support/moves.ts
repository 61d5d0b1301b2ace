import { APPROVAL } from "../../support/bot.ts";

// What the scripted model does, in each runtime's terms. `guarded` is a call that needs permission.

const question = "Which region?";
const options = ["Europe", "Asia"].map((label) => ({ label, description: `In ${label}.` }));

export const CLAUDE_MOVES = {
  post: { call: "post_to_inbox", input: APPROVAL },
  guarded: { call: "Bash", input: { command: "touch deployed" } },
  question: {
    call: "AskUserQuestion",
    input: { questions: [{ question, header: "Region", options, multiSelect: false }] },
  },
};

export const EVE_MOVES = {
  post: CLAUDE_MOVES.post,
  guarded: { call: "deploy", input: { command: "touch deployed" } },
  question: { call: "ask_question", input: { question, options } },
};

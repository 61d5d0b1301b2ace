// A user's program. `.ci/check-release` compiles and runs it beside an installed Askwire.
import { Inbox } from "askwire/client";

const inbox = new Inbox();
const outcome = await inbox.ask({ title: "Release check?", response: { type: "approval" } });
const reply: string | undefined = outcome.answer?.reply;
console.log(reply);

// @ts-expect-error Had the types not been found, anything would pass here.
export const misuse = () => inbox.ask({ title: "Release check?", response: { type: "poll" } });

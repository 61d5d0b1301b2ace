import { readFile } from "node:fs/promises";
import type { FastifyInstance, FastifyReply } from "fastify";
import { z } from "zod";
import type { Surface } from "../driver/payloads.ts";
import type { Drawn, Screen } from "../screen.ts";
import type { StandInSlack } from "../slack.ts";
import type { Message } from "../workspace/messages.ts";
import { where } from "./finding.ts";

const REDRAW_MS = 25;
const ASSET = /^(?:page|page\/static|block-kit)\/[a-z-]+\.(js|css|svg|html)$/;
const MEDIA_TYPES: Record<string, string> = {
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
  html: "text/html; charset=utf-8",
  svg: "image/svg+xml",
};

const place = z.object({
  ...where,
  thread: z.string().default(""),
  count: z.coerce.number().int().min(1).default(100),
});

/** The page's files, and the stream of screens that keeps it live. */
export function pageRoutes(server: FastifyInstance, slack: StandInSlack, panel: () => Screen["agent"]): void {
  server.get("/", (_request, reply) => sendAsset(reply, "page/static/index.html"));
  server.get<{ Params: { "*": string } }>("/assets/*", ({ params }, reply) => sendAsset(reply, params["*"]));

  server.get<{ Params: { channel: string; digits: string } }>(
    "/archives/:channel/p:digits",
    ({ params }, reply) => {
      const thread = params.digits.replace(/\d{6}$/, ".$&");
      return reply.redirect(`/#${new URLSearchParams({ channel: params.channel, thread }).toString()}`);
    },
  );

  server.get("/sandbox/screen", ({ query }, reply) => {
    const wanted = place.parse(query);
    // Refuses an unknown user while there is still a status to refuse with.
    slack.as(wanted.user);
    const stream = reply.hijack().raw.writeHead(200, { "content-type": "text/event-stream" });
    let sent = "";
    let timer: NodeJS.Timeout | undefined;
    const send = () => {
      timer = undefined;
      const screen = JSON.stringify({ ...screenFor(slack, wanted), agent: panel() });
      if (screen !== sent) stream.write(`data: ${screen}\n\n`);
      sent = screen;
    };
    const sendSoon = () => void (timer ??= setTimeout(send, REDRAW_MS));
    slack.workspace.on("change", sendSoon);
    stream.on("close", () => {
      clearTimeout(timer);
      slack.workspace.off("change", sendSoon);
    });
    send();
  });
}

async function sendAsset(reply: FastifyReply, path: string): Promise<FastifyReply> {
  const type = MEDIA_TYPES[ASSET.exec(path)?.[1] ?? ""];
  const content = type && (await readFile(new URL(`../${path}`, import.meta.url)).catch(() => undefined));
  return content ? reply.type(type).send(content) : reply.code(404).send({ error: "There is no such file." });
}

function screenFor(slack: StandInSlack, { user, channel: id, thread, count }: z.infer<typeof place>): Screen {
  const { directory, messages } = slack.workspace;
  const person = slack.as(user);
  const drawn = <Shown extends Surface>(surface: Shown): Drawn<Shown> => ({
    surface,
    entered: person.entries(surface).entered(surface),
  });
  if (person.user.kind !== "outsider") directory.dm(user);
  const channels = [...directory.channels.values()].filter(({ members }) => members.has(user));
  const channel = channels.some((joined) => joined.id === id) ? id : "";
  const withNotices = (shown: Message[], threadTs?: string) =>
    [
      ...shown,
      ...person.notices().filter((notice) => notice.channel === channel && notice.thread_ts === threadTs),
    ]
      .sort((one, other) => Number(one.ts) - Number(other.ts))
      .map(drawn);
  const timeline = messages.timeline(channel);
  const root = channel ? slack.current({ channel, ts: thread }) : undefined;
  const [modal, home] = [person.modal(), person.home()];
  return {
    users: [...directory.users.values()],
    groups: [...directory.groups.values()],
    channels: channels.map(({ id, name, kind }) => ({ id, name, kind })),
    messages: withNotices(messages.list(channel, timeline.slice(-count))),
    earlier: Math.max(0, timeline.length - count),
    thread: root ? [drawn(root), ...withNotices(slack.thread(root), thread)] : [],
    modal: modal && drawn(modal),
    home: home && drawn(home),
  };
}

const TITLE = /(item-\d+) r(\d+)\?/;

/** The people in Slack. Every answer comes from a new person, so an outcome names the very act that caused it. */
export class People {
  #slack;
  #itemOfUser = new Map();
  #itemOfCard = new Map();

  /** `reading` is the stand-in's `textOf` and `labelsOf`. */
  constructor(slack, reading, history) {
    this.#slack = slack;
    const { messages } = slack.workspace;
    const [replace, remove] = [messages.replace.bind(messages), messages.remove.bind(messages)];
    // Every new message and every edit passes through `replace`.
    messages.replace = (message) => {
      if (message.bot_id || message.visibleTo) this.#see(message, reading, history);
      return replace(message);
    };
    messages.remove = (message) => {
      this.#itemOfCard.get(message.ts)?.cards.delete(message.ts);
      return remove(message);
    };
  }

  #see(message, { textOf, labelsOf }, history) {
    const text = textOf(message);
    const { visibleTo: user, thread_ts: root = message.ts } = message;
    if (user) return this.#itemOfUser.get(user)?.record("notices", { user, text });
    if (root !== message.ts) return this.#itemOfCard.get(root)?.record("thread", { text });
    const [, key, revision] = TITLE.exec(text) ?? [];
    const item = history.items.get(key);
    if (!item) return undefined;
    this.#itemOfCard.set(message.ts, item);
    item.cards.add(message.ts);
    if (item.card?.text === text && item.card.message.ts === message.ts) return undefined;
    return item.record("drawings", {
      revision: Number(revision),
      text,
      controls: labelsOf(message),
      message,
    });
  }

  #newcomer(item) {
    const id = `U${String(this.#itemOfUser.size).padStart(8, "0")}`;
    this.#slack.directory.addUser({ id, channels: [item.channel] });
    this.#itemOfUser.set(id, item);
    return id;
  }

  async #act(item, facts, perform) {
    const act = { ...facts, startedAt: Date.now() };
    item.acts.push(act);
    const ack = await perform(this.#slack.as(act.user));
    return Object.assign(act, { at: Date.now(), ackMs: ack?.acked ? ack.ms : undefined });
  }

  /** Answers the card as it was in `drawing`, which may be out of date. */
  answer(item, drawing, approves) {
    const user = this.#newcomer(item);
    const { revision, message } = drawing;
    if (item.type === "text") return this.#write(item, message, { kind: "reply", user, reply: "answered" });
    const [label, reply] = approves ? ["Approve", "approved"] : ["Decline", "declined"];
    return this.#act(item, { kind: "click", user, revision, reply }, (person) =>
      person.click(message, label),
    );
  }

  comment(item) {
    return this.#write(item, item.card.message, { kind: "comment", user: this.#newcomer(item) });
  }

  #write(item, root, facts) {
    const note = `Some words from ${facts.user}`;
    const act = { ...facts, note, revision: item.card.revision };
    return this.#act(item, act, async (person) => (await person.reply(root, note)).ack);
  }

  /** Presses Undo or Send now, or an answer's own button for a second time. */
  press(item, { user }, drawing, label) {
    return this.#act(item, { kind: label, user }, (person) => person.click(drawing.message, label));
  }
}

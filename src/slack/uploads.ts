import type { WebClient } from "@slack/web-api";
import type { ItemSituation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { fileIdsIn } from "../wire/blocks.ts";

/** Gets the images that agents uploaded into Slack, each once. */
export class Uploads {
  readonly #web: WebClient;
  readonly #files: Store["files"];

  constructor(web: WebClient, files: Store["files"]) {
    this.#web = web;
    this.#files = files;
  }

  /** Slack's id for each of the item's uploads that it has, and one upload that it has not. */
  async of({ item, agent }: ItemSituation) {
    const ids = fileIdsIn(item.content.blocks);
    const found = ids.length > 0 ? await this.#files.find(agent.id, ids) : [];
    const files = Object.fromEntries(
      found.flatMap(({ id, slackFileId }) => (slackFileId ? [[id, slackFileId]] : [])),
    );
    return { files, any: ids.length > 0, missing: found.find(({ slackFileId }) => !slackFileId)?.id };
  }

  /** The file is shared to no channel: only the card shows it. */
  async send(id: string) {
    const file = await this.#files.read(id);
    if (!file) return;
    const filename = `image.${file.mediaType.replace("image/", "")}`;
    const { files } = await this.#web.filesUploadV2({ file: file.bytes, filename });
    const slackFileId = files[0]?.files?.[0]?.id;
    if (!slackFileId) throw new Error("Slack took a file and gave no id for it");
    await this.#files.markInSlack(id, slackFileId);
  }
}

import { z } from "zod";
import type { Upload } from "../workspace/workspace.ts";
import { FROM_BOT, writableChannel } from "./chat.ts";
import { method, optionalText, SlackError, TIER } from "./method.ts";

const access = { scope: "files:write", perMinute: TIER[4] };
const SIGNATURES = { "image/png": "89504e47", "image/jpeg": "ffd8ff", "image/gif": "47494638" };

export const fileMethods = {
  "files.getUploadURLExternal": method(
    access,
    { filename: z.string().min(1), length: z.coerce.number().int().min(1) },
    ({ filename: name, length }, { workspace }) => {
      const id = `F${String(workspace.uploads.size + 1).padStart(10, "0")}`;
      workspace.uploads.set(id, { id, name, length });
      return { file_id: id, upload_url: `${workspace.url}/upload/${id}` };
    },
  ),

  "files.completeUploadExternal": method(
    access,
    {
      files: z.array(z.object({ id: z.string(), title: optionalText })).min(1),
      channel_id: optionalText,
      thread_ts: optionalText,
      initial_comment: optionalText,
    },
    (args, context) => {
      const { workspace } = context;
      const channel = args.channel_id ? writableChannel(context, args.channel_id) : undefined;
      const files = args.files.map(({ id, title }) => {
        const upload = workspace.uploads.get(id);
        if (!upload?.bytes || upload.completed) throw new SlackError("file_not_found");
        upload.completed = true;
        const { name, mimetype } = upload;
        return { id, name, title: title ?? name, mimetype, url_private: `${workspace.url}/files/${id}` };
      });
      if (channel) {
        const place = { channel: channel.id, thread_ts: args.thread_ts };
        const text = args.initial_comment ?? "";
        workspace.echo(
          channel,
          workspace.post({ ...FROM_BOT, ...place, subtype: "file_share", text, files }),
        );
      }
      return { files };
    },
  ),
};

/** Takes the bytes, sent bare or as the one file of a form. False where they are not what was announced. */
export async function receiveUpload(upload: Upload, body: Buffer, contentType = ""): Promise<boolean> {
  let bytes = body;
  if (contentType.startsWith("multipart/")) {
    const form = await new Response(body, { headers: { "content-type": contentType } }).formData();
    const file = [...form.values()].find((part) => typeof part !== "string");
    bytes = Buffer.from((await file?.arrayBuffer()) ?? new ArrayBuffer(0));
  }
  if (upload.completed || bytes.length !== upload.length) return false;
  const start = bytes.toString("hex", 0, 4);
  upload.bytes = bytes;
  upload.mimetype = Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0];
  return true;
}

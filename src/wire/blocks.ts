import { z } from "zod";
import { MAX } from "./bounds.ts";
import { type ObjectOf, oneOfTypes, orUnknown, type UnknownPart } from "./reading.ts";
import { httpUrl, id, someText, text, words } from "./text.ts";

const repo = text(MAX.path).regex(
  /^(https?:\/\/[\w.:-]+\/)?[\w.~-]+(\/[\w.~-]+)+\/?$/,
  'must be "owner/name" on GitHub, or the repository\'s http(s) address',
);

const codeShape = {
  type: z.literal("code"),
  text: someText(MAX.blockText).optional(),
  language: z
    .string()
    .regex(/^[\w+#.-]{1,40}$/, 'must be a language name, such as "ts"')
    .optional(),
  repo: repo.optional(),
  path: words(MAX.path).optional(),
  sha: z
    .string()
    .regex(/^[0-9a-fA-F]{7,64}$/, "must be a commit hash of 7 to 64 hex digits")
    .optional(),
  startLine: z.int().min(1).optional(),
  endLine: z.int().min(1).optional(),
};

function checkCode(code: z.infer<z.ZodObject<typeof codeShape>>, context: z.RefinementCtx) {
  const fault = (field: string, message: string) =>
    context.addIssue({ code: "custom", path: [field], message });
  if (code.path === undefined) {
    if (code.repo ?? code.sha ?? code.startLine) fault("path", "is needed with repo, sha or startLine");
    else if (code.text === undefined) fault("text", "is needed, unless the block refers to a file by path");
  } else if (code.path.split("/").includes("..")) {
    fault("path", 'must stay inside the repository: no ".."');
  }
  if (code.endLine !== undefined && code.endLine < (code.startLine ?? Infinity)) {
    fault("endLine", "needs a startLine at or before it");
  }
}

const blockTypes = (object: ObjectOf) =>
  [
    object({ type: z.literal("markdown"), text: someText(MAX.blockText) }),
    object({ type: z.literal("link"), url: httpUrl, label: words(MAX.label) }),
    object(codeShape).superRefine(checkCode),
    object({ type: z.literal("diff"), text: someText(MAX.blockText) }),
    object({
      type: z.literal("image"),
      alt: words(MAX.alt),
      url: httpUrl.optional(),
      fileId: id.optional(),
    }).refine((image) => (image.url === undefined) !== (image.fileId === undefined), {
      path: ["url"],
      message: "give exactly one of url and fileId",
    }),
  ] as const;

const requestTypes = blockTypes(z.strictObject);
const BLOCK_TYPES: string[] = requestTypes.map((schema) => schema.shape.type.value);

export const block = z.discriminatedUnion("type", requestTypes, { error: oneOfTypes(BLOCK_TYPES) });
/** Built on demand: a command that spools a post has no use for it, and would start later. */
export const blockAsRead = () => orUnknown(z.discriminatedUnion("type", blockTypes(z.object)), BLOCK_TYPES);

export type Block = z.infer<typeof block>;
export type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;

export const isKnownBlock = (part: Block | UnknownPart): part is Block => BLOCK_TYPES.includes(part.type);

/** The uploads that these blocks show. */
export const fileIdsIn = (blocks: (Block | UnknownPart)[] = []) =>
  blocks.flatMap((part) => (isKnownBlock(part) && part.type === "image" && part.fileId) || []);

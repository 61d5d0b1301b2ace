import type { Block } from "../wire/blocks.ts";
import type { Post } from "../wire/post.ts";
import { type FieldError, type Refusal, refuseFields } from "../wire/refusals.ts";
import type { Reply } from "../wire/reply.ts";
import type { Response } from "../wire/responses.ts";
import { concealment } from "./concealment.ts";
import { MASK_CHARACTER } from "./finding.ts";
import { findCredential, maskCredentials } from "./mask.ts";
import { demandsCredential, namesCredential, namesOneTimeCode } from "./requests.ts";

const REMOVE_IT = "remove it, or name where it is kept";
const POST_A_TASK =
  'asks for a credential, and answers end up in a model\'s transcript; post a "task" that asks the person to put it where it is needed';
const ALREADY_MASKED = MASK_CHARACTER.repeat(8);

/** Masks credentials in an item's prose. Refuses them anywhere else, where a mask would change the meaning. */
export function screenPost(post: Post): { post: Post; masked: number } | Refusal {
  const errors = requestsForCredentials(post);
  let masked = 0;
  const screened = mapProse(post, (text, path) => {
    const result = maskCredentials(text);
    masked += result.masked;
    // A client may have masked the text before it got here.
    const place = (result.masked > 0 || text.includes(ALREADY_MASKED)) && concealment(result.text);
    if (place) {
      const message = `holds a credential ${place}, where a mask could hide what happens; use a variable such as $TOKEN in its place`;
      errors.push({ path, message });
    }
    return result.text;
  });
  // With the prose blanked, every string that is left identifies something, also in fields added later.
  const rest = mapProse(post, () => "");
  errors.push(...credentialsIn(rest, "", REMOVE_IT));
  return errors.length > 0 ? refuseFields("credential_refused", errors) : { post: screened, masked };
}

/** Refuses a person's answer that holds a credential. */
export function screenReply(reply: Reply): Refusal | undefined {
  const advice = "answers end up in a model's transcript, so say where it is kept instead";
  const errors = credentialsIn(reply, "", advice);
  return errors.length > 0 ? refuseFields("credential_refused", errors) : undefined;
}

type Rewrite = (text: string, path: string) => string;

const PROSE_OF_BLOCK = {
  markdown: ["text"],
  code: ["text"],
  diff: ["text"],
  link: ["url"],
  image: ["url", "alt"],
} satisfies Record<Block["type"], string[]>;

function mapProse(post: Post, rewrite: Rewrite): Post {
  function rewritten<Part extends object>(part: Part, fields: string[], prefix: string): Part {
    const copy = { ...part } as Record<string, unknown>;
    for (const field of fields) {
      const text = copy[field];
      if (typeof text === "string") copy[field] = rewrite(text, prefix + field);
    }
    return copy as Part;
  }
  const copy = rewritten(post, ["title"], "");
  if (post.blocks) {
    copy.blocks = post.blocks.map((block, at) =>
      rewritten(block, PROSE_OF_BLOCK[block.type], `blocks.${at}.`),
    );
  }
  const response: Response = rewritten(post.response, ["placeholder"], "response.");
  if (response.type === "choice") {
    response.options = response.options.map((option, at) =>
      rewritten(option, ["detail"], `response.options.${at}.`),
    );
  }
  copy.response = response;
  return copy;
}

function credentialsIn(value: unknown, path: string, advice: string, name = ""): FieldError[] {
  if (typeof value === "string") {
    // The name is what gives away `{"apiKey": "…"}`.
    const kind = findCredential(`${name}=${value}`);
    return kind ? [{ path, message: `holds ${kind}; ${advice}` }] : [];
  }
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const kind = !Array.isArray(value) && findCredential(key);
    // The path stops short of such a key, or the refusal would repeat it.
    if (kind) return { path, message: `has a key that holds ${kind}; ${advice}` };
    return credentialsIn(child, path ? `${path}.${key}` : key, advice, key);
  });
}

function requestsForCredentials({ title, response }: Post): FieldError[] {
  const paths: string[] = [];
  if (response.type === "form") {
    for (const [at, { type, label }] of response.fields.entries()) {
      const asks = type === "text" ? namesCredential(label) : type === "number" && namesOneTimeCode(label);
      if (asks) paths.push(`response.fields.${at}.label`);
    }
  }
  const takesText =
    response.type === "text" ||
    (response.type === "form" && response.fields.some(({ type }) => type === "text"));
  if (takesText && demandsCredential(title)) paths.push("title");
  if (response.type === "text" && demandsCredential(response.placeholder ?? "")) {
    paths.push("response.placeholder");
  }
  return paths.map((path) => ({ path, message: POST_A_TASK }));
}

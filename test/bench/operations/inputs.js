import { randomBytes } from "node:crypto";
import { importBuilt } from "../support/processes.js";

const { MAX } = await importBuilt("wire/bounds.js");

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

let serial = 0;
export const fresh = (prefix) => `${prefix}-${++serial}`;

/** No two texts are alike, so no cache can help. */
function filled(length, pieces) {
  let text = "";
  for (let index = 0; text.length < length; index++) text += pieces[index % pieces.length](++serial);
  return `${text.slice(0, length - 1)}.`;
}

const PROSE = [(n) => `Worker ${n} in Zürich lags by ${n % 97} s, so its queue <grows> & retries. `];
const MARKDOWN = [
  (n) =>
    `## Step ${n}\n\nThe **migration** of \`orders_${n}\` took _${n % 60} s_: [log](https://example.com/${n}).\n\n`,
  (n) => `- shard ${n} is done\n  - ~~twice~~ once\n- shard ${n + 1} is next\n\n> Mind the lock.\n\n`,
  (n) => `| Table | Rows |\n|---|--:|\n| users | ${n} |\n| orders | ${n * 7} |\n\n`,
  (n) => `\`\`\`sql\nselect count(*) from orders where shard = ${n};\n\`\`\`\n\n`,
];
const CODE = [(n) => `export const limit${n} = (rows) => rows.filter((row) => row.size < ${n});\n`];
const DIFF = [
  (n) =>
    `--- a/src/${n}.ts\n+++ b/src/${n}.ts\n@@ -1,2 +1,2 @@\n const name = "pool";\n-let size = 4;\n+let size = ${n};\n`,
];

function largestBlocks() {
  const kinds = [
    ["markdown", MARKDOWN],
    ["code", CODE],
    ["markdown", MARKDOWN],
    ["diff", DIFF],
  ];
  return Array.from({ length: MAX.blocks }, (_, index) => {
    const [type, pieces] = kinds[index % kinds.length];
    return { type, text: filled(MAX.blockText, pieces) };
  });
}

/** Inputs of a usual size, or at every limit. `limit` names an entry of MAX, or is a length. */
export function inputsOf(isLargest) {
  const lengthOf = (limit) => (isLargest ? (MAX[limit] ?? limit) : 60);
  const prose = (limit) => filled(lengthOf(limit), PROSE);
  const markdown = (limit) => filled(lengthOf(limit), MARKDOWN);
  return {
    prose,
    markdown,
    ask: (fields) => ({
      key: fresh("ask"),
      title: prose("title"),
      blocks: isLargest ? largestBlocks() : [{ type: "markdown", text: markdown() }],
      metadata: { run: filled(lengthOf(MAX.metadataBytes - 20), [(n) => `run ${n} `]) },
      response: { type: "approval" },
      ...fields,
    }),
    image: () => Buffer.concat([PNG, randomBytes((isLargest ? MAX.fileBytes : 50_000) - PNG.length)]),
  };
}

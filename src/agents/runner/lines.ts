/** Not node:readline, which in newer releases also breaks at the line separators that JSON leaves unescaped. */
export async function* linesOf(chunks: AsyncIterable<string>) {
  let partial = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    yield* lines.filter((line) => line.trim());
  }
}

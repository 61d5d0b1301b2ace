import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SERVER_URL, wipedDatabase } from "../support/database.ts";

describe.skipIf(SERVER_URL)("the embedded database", () => {
  test("each commit is synced to the disk before it is acknowledged, and a read syncs nothing", async () => {
    const { sql } = (await wipedDatabase()).database;
    await sql`create table marks (n integer)`;
    const sync = vi.spyOn(fs, "fsyncSync");
    onTestFinished(() => sync.mockRestore());

    for (let n = 1; n <= 10; n++) {
      await sql`insert into marks values (${n})`;
      await sql`select * from marks`;
      expect(sync).toHaveBeenCalledTimes(n);
    }
  });

  test("queries that come at once, large, failing or in a transaction, each get their own answer", async () => {
    const { sql } = (await wipedDatabase()).database;
    const textOf = (n) => `${n}é`.repeat(n % 10 === 0 ? 100_000 : 1);
    const echo = async (on, n) =>
      (await on`select ${textOf(n)}::text as text, 1 / ${n % 7}::integer`)[0].text;
    const numbers = Array.from({ length: 60 }, (_, n) => n);
    const answers = await Promise.all(
      numbers.map((n) =>
        (n % 3 === 0 ? sql.begin((own) => echo(own, n)) : echo(sql, n)).catch(({ code }) => code),
      ),
    );
    expect(answers).toEqual(numbers.map((n) => (n % 7 === 0 ? "22012" : textOf(n))));
  });
});

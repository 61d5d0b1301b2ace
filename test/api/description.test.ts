import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { MAX } from "../../src/wire/bounds.ts";
import { REFUSAL_STATUS } from "../../src/wire/refusals.ts";
import { startBot } from "../support/bot.ts";

const reference = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
const undocumented = (names) => names.filter((name) => !reference.includes(`\`${name}\``));

test("/openapi.json is valid OpenAPI, /docs shows it, and the reference lists each of its routes", async () => {
  const anyone = (await startBot()).as();
  const { body } = await anyone.get("/openapi.json");
  expect(await new Validator().validate(body)).toEqual({ valid: true });
  expect(body.paths["/v1/items"].post.requestBody.content["application/json"].schema).toMatchObject({
    required: ["key", "title", "response"],
    additionalProperties: false,
  });
  expect((await anyone.get("/docs")).body).toContain("swagger-ui");

  const routes = Object.entries(body.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(undocumented(routes)).toEqual([]);
});

test("the reference lists every error code and every limit", () => {
  expect(undocumented(Object.keys(REFUSAL_STATUS))).toEqual([]);
  const rowOf = (name) =>
    reference
      .split("\n")
      .find((line) => line.startsWith(`| \`${name}\` `) && /^[^|]*\|[^|]*\| [\d,]+ /.test(line));
  const stated = (name) => Number(rowOf(name)?.split("|")[2].replaceAll(",", ""));
  expect(Object.fromEntries(Object.keys(MAX).map((name) => [name, stated(name)]))).toEqual(MAX);
});

#!/usr/bin/env node
import { requireBundled } from "./code-cache.ts";
import { UNBUNDLED_COMMANDS } from "./unbundled-commands.ts";

const { run } = requireBundled("./program.cjs") as typeof import("./program.ts");
await run(UNBUNDLED_COMMANDS);

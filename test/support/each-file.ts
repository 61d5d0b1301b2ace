import { afterAll } from "vitest";
import { dropSharedDatabase } from "./database.ts";

afterAll(dropSharedDatabase);

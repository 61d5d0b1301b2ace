import type { Commands } from "./program.ts";

/** Servers and set-up, which start seldom. They run as tsc wrote them. */
export const UNBUNDLED_COMMANDS: Commands = {
  serve: ["run the bot against real Slack", () => import("./serve.ts")],
  sandbox: ["run the bot against a stand-in Slack", () => import("./sandbox.ts")],
  setup: ["connect a Slack app, and make the first inbox and agent", () => import("./setup.ts")],
  doctor: ["check the settings, Slack and the database, and name each fix", () => import("./doctor.ts")],
  db: ["back up, restore or move the database", () => import("./db.ts")],
  install: ["install the plugin in Claude Code", () => import("./install.ts")],
  run: ["run the sessions that people start from Slack", () => import("./run.ts")],
};

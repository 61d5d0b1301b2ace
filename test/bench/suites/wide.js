import { COMMANDS, emptyNode, SANDBOX } from "../operations/commands.js";
import { MCP, mcpClientOf } from "../operations/mcp.js";
import { ROUTES } from "../operations/routes.js";
import { SLACK } from "../operations/slack.js";
import { byGap, throwFailures, timeOperations } from "../operations/timing.js";
import { startWorld } from "../operations/world.js";
import { importBuilt } from "../support/processes.js";
import { figure, printTable } from "../support/report.js";

/** What the server and the command say they offer, and no operation here covers. */
async function findUntimed(world) {
  const { paths } = await world.agent("GET /openapi.json");
  const { tools } = await (await mcpClientOf(world, "stdio")).listTools();
  const offered = [
    ...Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    ),
    ...tools.map(({ name }) => name),
    ...Object.keys({
      ...(await importBuilt("cli/bundled-commands.js")).BUNDLED_COMMANDS,
      ...(await importBuilt("cli/unbundled-commands.js")).UNBUNDLED_COMMANDS,
    }).map((name) => `askwire ${name}`),
  ];
  const timed = [
    ...Object.keys({ ...ROUTES, ...MCP, ...COMMANDS, ...SANDBOX }),
    "POST /mcp",
    "askwire serve",
  ];
  return offered.filter((name) => !timed.some((each) => `${each} `.startsWith(`${name} `)));
}

export async function run(options) {
  const { quick, match } = options;
  const open = quick ? 10 : 100;
  // Each differs from the first in one way.
  const conditions = {
    Usual: { open },
    Largest: { open, largest: true },
    "10× open": { open: open * 10 },
    "Socket Mode": { open, socket: true },
    Embedded: { open, embedded: true },
  };
  const worlds = [];
  for (const [name, settings] of Object.entries(conditions))
    worlds.push(await startWorld(options, name, settings));
  console.log(
    `\nUsual: small inputs, ${open} open asks, HTTP mode, PostgreSQL. Each other column changes one of them.`,
  );

  const light = quick ? { warmUps: 1, samples: 1 } : { warmUps: 5, samples: 11 };
  const heavy = quick ? { warmUps: 0, samples: 1 } : { warmUps: 1, samples: 5 };
  const groups = [
    ["Routes", ROUTES, light],
    ["In Slack", SLACK, light],
    ["MCP tools", MCP, light],
    ["Node's own start", { "node (an empty program)": emptyNode }, heavy],
    ["Commands, less Node's own start", COMMANDS, { ...heavy, less: emptyNode }],
  ];
  const print = (title, results) =>
    printTable(
      `${title}: median ms, worst gap first`,
      byGap(results).map(({ name, medians, gap, error }) => ({
        Operation: name,
        ...Object.fromEntries(worlds.map((world, index) => [world.name, figure(medians[index], 1)])),
        Gap: error ? "FAILED" : `${figure(gap, 1)}×`,
      })),
    );

  const all = [];
  for (const [title, operations, effort] of groups) {
    const results = await timeOperations(operations, worlds, { ...effort, match });
    print(title, results);
    all.push(...results);
  }
  print("One first start", [
    { name: "askwire serve, until ready", medians: worlds.map(({ server }) => server.readyMs) },
  ]);
  const sandbox = await timeOperations(SANDBOX, [worlds[0]], { warmUps: 0, samples: 1, match });
  for (const { name, medians } of sandbox) console.log(`\n${name}: ${figure(medians[0])} ms`);
  console.log(`\nNot timed: ${(await findUntimed(worlds[0])).join(", ") || "nothing"}`);
  throwFailures([...all, ...sandbox]);
}

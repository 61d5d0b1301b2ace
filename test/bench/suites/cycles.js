import { startContenders } from "../support/contenders.js";
import { inTurn } from "../support/pacing.js";
import { figure, median, printGoals, printTable } from "../support/report.js";

const LANES = 64;
const TIMES_FASTER = { stock: 4, "chat-sdk": 2 };

async function round({ driver, server, database, slack }, seconds) {
  const databaseCpu = await database.meterCpu();
  const before = { server: (await server.usage()).cpuMs, driver: process.cpuUsage(), calls: slack.calls };
  const { count, perSecond } = await driver.run({ lanes: LANES, seconds });
  const { user, system } = process.cpuUsage(before.driver);
  return {
    perSecond,
    server: (((await server.usage()).cpuMs - before.server) * 1000) / count,
    database: ((await databaseCpu()) * 1000) / count,
    driver: (user + system) / count,
    calls: (slack.calls - before.calls) / count,
  };
}

export async function run(options) {
  const [rounds, seconds] = options.quick ? [1, options.seconds ?? 3] : [5, options.seconds ?? 8];
  const contenders = (await startContenders(options)).map((contender) => ({ ...contender, rounds: [] }));
  for (const { driver } of contenders) await driver.run({ lanes: LANES, seconds: options.quick ? 3 : 20 });
  for (let index = 0; index < rounds; index++)
    for (const contender of inTurn(contenders, index)) contender.rounds.push(await round(contender, seconds));

  const typical = (contender, measure) => median(contender.rounds.map((each) => each[measure]));
  printTable(
    `Cycles, ${LANES} at once: the median of ${rounds} × ${seconds} s, with CPU per cycle`,
    contenders.map((contender) => ({
      Server: contender.name,
      "Cycles a second": figure(typical(contender, "perSecond")),
      Rounds: contender.rounds.map(({ perSecond }) => figure(perSecond)).join(" "),
      "Server µs": figure(typical(contender, "server")),
      "PostgreSQL µs": figure(typical(contender, "database")),
      "Driver µs": figure(typical(contender, "driver")),
      "Slack calls": figure(typical(contender, "calls"), 2),
    })),
  );

  const askwire = contenders.find(({ name }) => name === "askwire");
  const peers = askwire ? contenders.filter((contender) => contender !== askwire) : [];
  printGoals(
    peers.map((peer) => {
      const ratio = typical(askwire, "perSecond") / typical(peer, "perSecond");
      const goal = TIMES_FASTER[peer.name];
      return [`Cycles against ${peer.name}`, `≥ ${goal}×`, `${figure(ratio, 2)}×`, ratio >= goal];
    }),
  );
}

import pino, { type DestinationStream } from "pino";

/** Errors from Postgres and Slack carry the rows and payloads that caused them, so only these fields are kept. */
function briefly(error: unknown) {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    type: error.name,
    code: "code" in error ? error.code : undefined,
    message: error.message,
    stack: error.stack,
  };
}

export function createLog(
  level: string,
  destination: DestinationStream = pino.destination({ sync: false, minLength: 4096, periodicFlush: 100 }),
) {
  const levels = [...Object.keys(pino.levels.values), "silent"];
  if (!levels.includes(level)) throw new Error(`LOG_LEVEL must be one of ${levels.join(", ")}`);
  return pino({ level, serializers: { err: briefly } }, destination);
}

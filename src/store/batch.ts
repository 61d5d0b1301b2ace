import postgres from "postgres";

interface Waiting<Input, Output> {
  input: Input;
  resolve: (output: Output) => void;
  reject: (error: unknown) => void;
}

/** For probes that a sweep makes on behalf of every parked wait at once. */
export const WHOLE_SWEEP = 20_000;

/**
 * Sends the calls of one turn of the event loop as one statement. A lone call is not delayed; under load,
 * calls share a round trip and a disk sync. `run` returns one output per input, in order.
 */
export function batched<Input, Output>(run: (inputs: Input[]) => Promise<Output[]>, maxBatch = 128) {
  const queue: Waiting<Input, Output>[] = [];
  let isBusy = false;
  let wasAlone = true;

  async function send(calls: Waiting<Input, Output>[]): Promise<void> {
    try {
      const outputs = await run(calls.map((call) => call.input));
      const answer = () => calls.forEach((call, index) => call.resolve(outputs[index] as Output));
      // The next batch leaves first, so that Postgres works on it while we work on these results.
      if (queue.length > 0) setImmediate(answer);
      else answer();
    } catch (error) {
      // Postgres rolled the statement back, so one bad row need not fail its neighbours.
      if (calls.length > 1 && isStatementError(error)) for (const call of calls) await send([call]);
      else for (const call of calls) call.reject(error);
    }
  }

  // One statement at a time: a second in flight halves the batches, and costs more than it saves.
  async function sendAll() {
    while (queue.length > 0) {
      wasAlone = queue.length === 1;
      await send(queue.splice(0, maxBatch));
    }
    isBusy = false;
  }

  return (input: Input) =>
    new Promise<Output>((resolve, reject) => {
      queue.push({ input, resolve, reject });
      // Only under load is the rest of the turn likely to bring more calls.
      if (!isBusy && wasAlone) process.nextTick(() => void sendAll());
      else if (!isBusy) setImmediate(() => void sendAll());
      isBusy = true;
    });
}

/** SQLSTATE classes 22, 23, 40 and 54: bad data, a broken constraint, a deadlock, a value past a limit. */
const isStatementError = (error: unknown) =>
  error instanceof postgres.PostgresError && /^(22|23|40|54)/.test(error.code);

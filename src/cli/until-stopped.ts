/** Resolves at the first SIGINT, SIGTERM or one of `more`. Later ones are ignored: npm passes on a Ctrl-C that we also get. */
export const untilStopped = (...more: NodeJS.Signals[]) =>
  new Promise<string>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", ...more]) process.on(signal, resolve);
  });

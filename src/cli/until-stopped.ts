/** Resolves at the first SIGINT or SIGTERM. Later ones are ignored: npm passes on a Ctrl-C that we also get. */
export const untilStopped = () =>
  new Promise<string>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, resolve);
  });

// Loaded into every server under test, to report on it. It does nothing between questions.
process.on("message", ({ collect }) => {
  if (collect) globalThis.gc();
  const { user, system } = process.cpuUsage();
  const peakRss = process.resourceUsage().maxRSS * 1024;
  process.send({ cpuMs: (user + system) / 1000, peakRss, ...process.memoryUsage() });
});
process.on("disconnect", () => process.exit(1));

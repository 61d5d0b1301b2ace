import { expect, onTestFinished, test, vi } from "vitest";
import { AdminService } from "../../src/inbox/for-admins.ts";
import { Signals } from "../../src/store/signals.ts";
import { startBot } from "../support/bot.ts";

test.each([
  ["listenToReplicas", Signals],
  ["ensureDefaultInbox", AdminService],
])("a database that goes away just before %s is named as the reason not to start", async (step, owner) => {
  const bot = await startBot({ settings: { defaultChannel: "C1" } });
  const failing = vi.spyOn(owner.prototype, step).mockRejectedValue(new Error("it is starting up"));
  onTestFinished(() => failing.mockRestore());
  await expect(bot.replica()).rejects.toThrow(/database.* cannot be used: it is starting up/);
});

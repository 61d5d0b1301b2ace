import { fileURLToPath } from "node:url";
import { Argument, type Command } from "commander";
import { installPlugin, uninstallPlugin } from "../agents/claude-code/install.ts";
import { Api } from "../client/api.ts";
import { clientSettings } from "../client/settings.ts";
import { httpTransport } from "../client/transport.ts";
import { dataFolder, makeDataFolder } from "./data-folder.ts";
import { afterOption } from "./hook.ts";

const ASKWIRE = [process.execPath, fileURLToPath(new URL("main.js", import.meta.url))];

export function define(command: Command) {
  command
    .addArgument(new Argument("<runtime>").choices(["claude-code"]))
    .addOption(afterOption())
    .option("--remove", "uninstall the plugin")
    .addHelpText("after", "\nThe plugin keeps ASKWIRE_URL and ASKWIRE_TOKEN as they are now.")
    .action(async (_runtime: string, { after, remove }: { after: number; remove?: boolean }) => {
      if (remove) {
        uninstallPlugin(dataFolder());
        return console.log("Removed the Askwire plugin from Claude Code.");
      }
      const settings = clientSettings(process.env);
      // A wrong address or token is better found now than at the first prompt.
      await new Api(httpTransport(settings)).sessions();
      installPlugin({ ...settings, dataDir: makeDataFolder() }, ASKWIRE, after);
      console.log(`Installed the Askwire plugin for ${settings.url}. It loads when Claude Code next starts.`);
    });
}

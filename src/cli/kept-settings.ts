import fs from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { dataFolder, makeDataFolder } from "./data-folder.ts";
import { readEnvFile, readEnvText, withoutBlanks } from "./env-file.ts";

export type Environment = Record<string, string | undefined>;

export const settingsFile = () => join(dataFolder(), "settings.env");

const keptText = () => (fs.existsSync(settingsFile()) ? readEnvText(settingsFile()) : "");

export const keptSettings = () => (fs.existsSync(settingsFile()) ? readEnvFile(settingsFile()) : {});

export const realSettings = () => withoutBlanks(process.env);

/** The real environment, over what `askwire setup` kept. An empty value counts as unset. */
export const currentSettings = (): Environment => ({ ...keptSettings(), ...realSettings() });

/** Sets these, or removes those that are undefined, and leaves every other line of the file as it is. */
export function keepSettings(changes: Environment) {
  const untouched = keptText()
    .split("\n")
    .filter((line) => line && !Object.keys(parseEnv(line)).some((name) => name in changes));
  const changed = Object.entries(changes).flatMap(([name, value]) => (value ? [lineOf(name, value)] : []));
  makeDataFolder();
  const draft = `${settingsFile()}.${process.pid}`;
  fs.writeFileSync(draft, `${[...untouched, ...changed].join("\n")}\n`, { mode: 0o600, flush: true });
  fs.renameSync(draft, settingsFile());
}

/** The format has no escapes, only a choice of quotes. */
function lineOf(name: string, value: string) {
  const quote = ["'", "`"].find((each) => !value.includes(each));
  if (!quote || /[\r\n]/.test(value)) throw new Error(`${name} cannot be kept: percent-encode its quotes.`);
  return `${name}=${quote}${value}${quote}`;
}

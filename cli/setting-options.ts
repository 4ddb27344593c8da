import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { keepingRecalledMode, renderLayer, watchLayer, withPluginsLocated } from "../operations/given-settings.js";
import { declarations } from "../settings/declarations.js";
import type { Layer } from "../settings/layer.js";
import { environmentLayer, optionVariables, setLayer } from "../settings/text-layers.js";

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

class SettingOption extends Option {
  constructor(
    readonly key: string,
    flag: string,
    description: string,
  ) {
    super(flag, description);
  }
}

/** Adds `--config`, `--set`, and the flags of the settings whose keys `hasFlag` accepts. */
export function addSettingOptions(command: Command, hasFlag: (key: string) => boolean): void {
  command.optionsGroup("Settings:");
  for (const [key, { flag, meaning, kind, default: byDefault }] of declarations) {
    if (!flag || !hasFlag(key)) continue;
    const option = new SettingOption(key, flag, byDefault === null ? meaning : `${meaning} Default: ${byDefault}.`);
    command.addOption(kind.repeatable ? option.argParser(collect) : option);
  }
  command.addOption(new Option("--config <file>", "A YAML file of settings.").env(optionVariables.config));
  command.option("--set <key=value>", "Any setting, such as fetch.timeout=30s. May be repeated.", collect);
}

function flagLayer(command: Command): Layer {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (!(option instanceof SettingOption) || command.getOptionValueSource(name) !== "cli") return [];
    return [{ key: option.key, raw: command.getOptionValue(name), source: option.long ?? option.flags }];
  });
}

/** The settings that a parsed command was given, weakest first. A wrong one stops it before anything is touched. */
export async function layersOf(command: Command): Promise<Layer[]> {
  const {
    config,
    set = [],
    watch,
    render,
  } = command.opts<{ config?: string; set?: string[]; watch?: boolean; render?: boolean }>();
  const file = config ? await (await import("../settings/file-layer.js")).fileLayer(config) : [];
  const given = [file, await environmentLayer(process.env), await setLayer(set), flagLayer(command)];
  const folderOf = (layer: Layer) => (config && layer === file ? dirname(config) : ".");
  const layers = await Promise.all(given.map((layer) => withPluginsLocated(layer, folderOf(layer))));
  if (watch) layers.push(watchLayer);
  if (render) layers.push(renderLayer);
  return [...keepingRecalledMode(layers, [])];
}

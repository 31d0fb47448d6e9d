export const SETTINGS_PATH = ".hardknock/config.toml";

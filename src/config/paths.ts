export const SETTINGS_PATH = ".hardknock/config.toml";
export const OWN_FIXTURES = ".hardknock/chaos";

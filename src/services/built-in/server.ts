/** The kinds of server that variables can lead to, and that Dojo can stand in for. */
export type Kind = "postgres" | "mysql" | "redis";

/** What the project's variables expect to find in a server. Each name is safe within SQL quotes. */
export interface Accounts {
  databases: string[];
  users: string[];
  password: string;
}

/** A built-in service, as installed on this machine. Its shell scripts find their data folder in $DATA. */
export interface Server {
  kind: Kind;
  program: string;
  version: string;
  /** Makes the data folder that is kept in the cache. */
  initialize?: string;
  /** Readies a copy of that folder for one trial, reading `accountsSql` from its input. */
  addAccounts?: string;
  accountsSql?(accounts: Accounts): string;
  /** Listens on $PORT. */
  start: string;
  readyLine: string;
}

export interface ServerType {
  /** Any of these will do, the first by choice. */
  programs: string[];
  /** The packages that hold it: Debian's, Homebrew's and conda-forge's. */
  packages: [string, string, string];
  /** `banner` is what the program prints for `--version`. */
  describe(program: string, banner: string): Omit<Server, "program" | "version">;
}

import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { DojoError, interrupted } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import type { ObjectStore } from "./object-store.ts";
import { gitInvocation } from "./run.ts";

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface Request {
  resolve: (found: GitObject | undefined) => void;
  reject: (error: Error) => void;
}

/** Answers any number of look-ups from one `git cat-file` process. */
export class ObjectReader {
  readonly #objectStore: ObjectStore;
  #child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  readonly #requests: Request[] = [];
  /** Counted, since `shift` copies a long array each time. */
  #answered = 0;
  readonly #answers = new Map<string, Promise<GitObject | undefined>>();
  #chunks: Buffer[] = [];
  #missingBytes = 0;

  constructor(objectStore: ObjectStore) {
    this.#objectStore = objectStore;
  }

  /** Takes any name that Git resolves: an id, `HEAD^{tree}`, `TREE:PATH`. */
  object(name: string): Promise<GitObject | undefined> {
    let answer = this.#answers.get(name);
    if (answer === undefined) {
      answer = new Promise((resolve, reject) => {
        if (/[\r\n]/.test(name)) return resolve(undefined);
        this.#requests.push({ resolve, reject });
        this.#child ??= this.#start();
        this.#child.stdin.write(`${name}\n`);
      });
      this.#answers.set(name, answer);
    }
    return answer;
  }

  async text(name: string): Promise<string | undefined> {
    const found = await this.object(name);
    return found?.type === "blob" ? textOf(found.content) : undefined;
  }

  /** The names in a tree, each with whether it is a folder. */
  async entries(name: string): Promise<Map<string, boolean>> {
    const entries = new Map<string, boolean>();
    const { id, type, content } = (await this.object(name)) ?? { id: "", type: "", content: Buffer.alloc(0) };
    for (let at = 0; type === "tree" && at < content.length; ) {
      const [space, end] = [content.indexOf(" ", at), content.indexOf(0, at)];
      entries.set(content.toString("utf8", space + 1, end), content.toString("latin1", at, space) === "40000");
      at = end + 1 + id.length / 2;
    }
    return entries;
  }

  /** Ends the process. A later look-up starts a new one, which sees what the object store has borrowed since. */
  close(): void {
    this.#child?.stdin.end();
    this.#child = undefined;
  }

  #start(): ChildProcessByStdio<Writable, Readable, null> {
    const options = this.#objectStore.options();
    const { argv, env } = gitInvocation(["cat-file", "--batch"], options);
    const child = spawn("git", argv, { cwd: options.cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    const fail = (): void => {
      if (this.#child === child) this.#fail(child.signalCode === "SIGINT");
    };
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stdin.on("error", fail);
    return child.on("error", fail).on("close", fail);
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#missingBytes -= chunk.length;
    if (this.#missingBytes > 0) return;
    let rest = Buffer.concat(this.#chunks);
    for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
      const [, id, type, size] = /^([0-9a-f]{40,}) (\w+) (\d+)$/.exec(rest.toString("utf8", 0, end)) ?? [];
      const length = end + 1 + (size === undefined ? 0 : Number(size) + 1);
      this.#missingBytes = length - rest.length;
      if (this.#missingBytes > 0) break;
      const content = rest.subarray(end + 1, length - 1);
      this.#requests[this.#answered++]?.resolve(id && type ? { id, type, content } : undefined);
      rest = rest.subarray(length);
    }
    this.#chunks = [rest];
  }

  #fail(byUser: boolean): void {
    this.#child = undefined;
    const stopped = new DojoError("git_failed", "git cat-file stopped early.", "Check the repository with `git fsck`.");
    for (const request of this.#requests.splice(this.#answered)) request.reject(byUser ? interrupted() : stopped);
  }
}

/** The files of one tree, by path. */
export interface TreeFiles {
  text(path: string): Promise<string | undefined>;
  id(path: string): Promise<string | undefined>;
}

export interface ListedFiles extends TreeFiles {
  /** The names in a folder, each with whether it is a folder. */
  entries(folder: string): Promise<Map<string, boolean>>;
}

export function filesOf(reader: ObjectReader, tree: string): ListedFiles {
  return {
    entries: (folder) => reader.entries(`${tree}:${folder}`),
    text: (path) => reader.text(`${tree}:${path}`),
    id: async (path) => (await reader.object(`${tree}:${path}`))?.id,
  };
}

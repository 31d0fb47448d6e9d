import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { DojoError } from "../../core/errors.ts";
import { parseObject } from "../../core/json.ts";
import { lastLines } from "../../core/words.ts";
import type { BoundedRun } from "../../process/bounded.ts";
import type { ToolProcessReply, ToolProcessRequest } from "./requests.ts";

const GONE: ToolProcessReply = {
  failed: true,
  text: "The command ended the shell itself. A new one has been started, and the files are as they were left.",
};

/** Speaks to the process that runs the tools in a reality, and starts another if a command has killed it. */
export class ToolProcess {
  #connection: { socket: Socket; lines: AsyncIterator<string>; ended: Promise<unknown> } | undefined;

  constructor(
    private readonly socketPath: string,
    private readonly launch: () => Promise<BoundedRun>,
  ) {}

  async ask(request: ToolProcessRequest): Promise<ToolProcessReply> {
    this.#connection ??= await this.#start();
    const { socket, lines } = this.#connection;
    socket.write(`${JSON.stringify(request)}\n`);
    const { value } = await lines.next().catch(() => ({ value: undefined }));
    const answer = parseObject(value);
    if (typeof answer?.text === "string") return answer as unknown as ToolProcessReply;
    await this.close();
    return GONE;
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.socket.destroy();
    await connection?.ended;
  }

  /** Only the first caller is heard, and no command has run by then. */
  async #start() {
    const server = createServer().listen(this.socketPath);
    try {
      await once(server, "listening");
      const run = this.launch();
      const failed = run.then(({ output }) =>
        Promise.reject(
          new DojoError(
            "system",
            `The proposer's shell did not start:\n${lastLines(output, 4)}`,
            "`dojo doctor` may tell more.",
          ),
        ),
      );
      const ended = failed.catch(() => undefined);
      const [socket] = (await Promise.race([once(server, "connection"), failed])) as [Socket];
      socket.on("error", () => undefined);
      return {
        socket,
        ended,
        lines: createInterface({ input: socket })
          .on("error", () => undefined)
          [Symbol.asyncIterator](),
      };
    } finally {
      server.close();
    }
  }
}

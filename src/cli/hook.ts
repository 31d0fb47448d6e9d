import { readFileSync, writeSync } from "node:fs";
import { answerHook } from "../app/hook/answer.ts";
import { ignoringErrors, OpenRepositories } from "../app/hook/open-repositories.ts";
import { CLIENTS } from "../core/clients.ts";
import { textOf } from "../core/files.ts";
import { parseObject } from "../core/json.ts";

// An entry of its own, since an agent waits for it before every tool call. It always exits 0: other codes block the call.
async function main(name: string | undefined): Promise<void> {
  const client = CLIENTS.find((each) => each === name);
  if (client === undefined) {
    writeSync(
      2,
      `Usage: dojo hook ${CLIENTS.join("|")}\nIt reads one event from standard input. \`dojo connect\` sets it up.\n`,
    );
    return;
  }
  const payload = parseObject(ignoringErrors(() => textOf(readFileSync(0))));
  const openRepositories = new OpenRepositories();
  const reply = await answerHook(client, payload ?? {}, openRepositories);
  if (reply) writeSync(1, `${JSON.stringify(reply)}\n`);
  openRepositories.close();
}

process.on("uncaughtException", () => process.exit(0));
ignoringErrors(() => main(process.argv[3]))?.then(() => process.exit(0));

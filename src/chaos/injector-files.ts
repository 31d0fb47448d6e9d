import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { readText, remove } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { packageFile } from "../core/package-files.ts";
import { nodeProgram } from "../services/node-program.ts";
import type { InjectorReport, InjectorRequest } from "./injector/messages.ts";

const SCRIPT = "fault-injector.cjs";

/** The fault injector's script, request and report, in a folder beside one reality. */
export class InjectorFiles {
  /** The only folder that the injector writes outside the reality. */
  readonly scratch: string;

  constructor(readonly folder: string) {
    this.scratch = join(folder, "run");
    remove(folder);
    mkdirSync(folder, { recursive: true });
    copyFileSync(packageFile(`dist/programs/${SCRIPT}`), join(folder, SCRIPT));
  }

  /** With no command, only the services, loads and health checks run. */
  wrap(argv: readonly string[]): string[] {
    return nodeProgram(join(this.folder, SCRIPT), join(this.folder, "request.json"), ...argv);
  }

  writeRequest(request: Omit<InjectorRequest, "scratch">): void {
    remove(this.scratch);
    mkdirSync(this.scratch);
    writeFileSync(join(this.folder, "request.json"), JSON.stringify({ ...request, scratch: this.scratch }));
  }

  collect(): InjectorReport {
    const report = {
      fired: [],
      healthChecks: [],
      ...parseObject(readText(join(this.scratch, "report.json"))),
    } as InjectorReport;
    for (const path of [this.scratch, join(this.folder, "request.json")]) remove(path);
    if (report.refusal) throw new DojoError("chaos", report.refusal.message, report.refusal.hint);
    return report;
  }
}

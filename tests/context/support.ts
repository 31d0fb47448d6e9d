import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { planContext } from "../../src/context/plan.ts";
import { applyContext } from "../../src/context/write.ts";
import { lessonLabel } from "../../src/core/lesson.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

export function lesson(insight, fields = {}) {
  return {
    id: createHash("sha256").update(insight).digest("hex"),
    insight,
    scope: ["**"],
    avoid: "npm install",
    prefer: "npm ci",
    check: null,
    given: null,
    folder: "",
    watch: [],
    chaos: [],
    skill: null,
    fix: null,
    status: "proven",
    reason: "",
    confidence: 0.96,
    trials: ["0123456789abcdef"],
    basis: { at: "2026-01-01T00:00:00Z", trial: "0123456789abcdef", pairs: 6 },
    reviewed: true,
    drift: [],
    ...fields,
  };
}

export function skill(insight, name, steps, fields = {}) {
  return lesson(insight, { skill: { name, steps }, prefer: steps.join("\n"), avoid: null, ...fields });
}

export const ANYWHERE = lesson("Install from the lockfile");
export const API = lesson("Migrate first", { scope: ["src/api/**"] });
export const SQL = lesson("Lint the queries", { scope: ["**/*.sql"] });
export const RELEASE = skill("Cut a release", "cut-release", ["npm run build", "npm pack"]);

/** A project folder. `{ link }` in place of content makes a symbolic link. */
export class Project {
  constructor(files = {}) {
    this.root = join(scratchFolder(), "project");
    this.add({ "src/api/a.ts": "", ...files });
  }

  add(files) {
    for (const [path, content] of Object.entries(files)) {
      if (typeof content?.link !== "string") writeFiles(this.root, { [path]: content });
      else {
        fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
        fs.symlinkSync(content.link, join(this.root, path));
      }
    }
    return this;
  }

  /** As Git lists them: a link is a file. */
  paths(folder = "") {
    return fs
      .readdirSync(join(this.root, folder), { withFileTypes: true })
      .flatMap((entry) => (entry.isDirectory() ? this.paths(`${folder}${entry.name}/`) : `${folder}${entry.name}`))
      .sort();
  }

  plan(lessons, input = {}) {
    const defaults = { root: this.root, paths: this.paths(), isWithdrawn: () => false, tokens: 1000 };
    return planContext({ ...defaults, lessons, ...input });
  }

  write(lessons, input = {}) {
    const plan = this.plan(lessons, input);
    applyContext(this.root, plan);
    return plan;
  }

  withdrawAll(input = {}) {
    return this.write([], { isWithdrawn: () => true, ...input });
  }

  bytes(path) {
    return fs.readFileSync(join(this.root, path));
  }

  read(path) {
    return this.bytes(path).toString();
  }

  /** The files, other than the overview, that hold a lesson. Digests in their names are left out. */
  holders({ id }) {
    return this.paths()
      .filter((path) => path !== ".hardknock/context.md" && fs.lstatSync(join(this.root, path)).isFile())
      .filter((path) => this.read(path).includes(`PROVENANCE: lesson ${lessonLabel(id)}`))
      .map((path) => path.replace(/-[0-9a-f]{8}\./, "."));
  }
}

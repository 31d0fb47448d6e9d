import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-files.ts";
import type { PageAssets } from "../report/html.ts";

export function pageAssets(): PageAssets {
  const read = (name: string): string => readFileSync(packageFile(`dist/page/${name}`), "utf8");
  return { script: read("page.js"), style: read("page.css") };
}

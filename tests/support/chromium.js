import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The Chromium on PATH. Playwright's own flags keep it from calling home. */
export function launchChromium() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = ["chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(canRun);
  if (!executablePath)
    throw new Error("The review page is tested in Chromium, which is not on PATH. Install chromium.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

function canRun(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

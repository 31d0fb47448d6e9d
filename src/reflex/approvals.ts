import { mkdirSync, renameSync, rmSync, statSync, unlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { ifPresent, listFolder, readText } from "../core/files.ts";
import { userConfigFolder } from "../core/home.ts";
import { parseObject } from "../core/json.ts";

const LIFETIME_MS = 3_600_000;

/** A command that was stopped, and that a person may let through once. */
export interface ApprovalRequest {
  code: string;
  /** Redacted. */
  command: string;
  /** The checkout, or outside one the folder, where it would run. */
  place: string;
  reason: string;
}

export function approvalCode(line: string, place: string): string {
  return shortDigest(`${place}\0${line.trim()}`);
}

export function requestApproval(request: ApprovalRequest): void {
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  // Each request clears away the expired ones whose codes start as its own does, which keeps it quick.
  for (const name of listFolder(folder()).filter((each) => each[0] === request.code[0]))
    if (!isFresh(join(folder(), name))) rmSync(join(folder(), name), { force: true });
  writeFileSync(pathOf(request.code, "asked"), JSON.stringify(request), { mode: 0o600 });
}

export function waitingRequests(): ApprovalRequest[] {
  const paths = listFolder(folder())
    .filter((name) => name.endsWith(".asked"))
    .map((name) => join(folder(), name));
  // A hook may be writing one at this moment.
  return paths.filter(isFresh).flatMap((path) => (parseObject(readText(path)) as ApprovalRequest | undefined) ?? []);
}

export function grant(code: string): void {
  renameSync(pathOf(code, "asked"), pathOf(code, "granted"));
  utimesSync(pathOf(code, "granted"), new Date(), new Date());
}

export function isGranted(code: string): boolean {
  return isFresh(pathOf(code, "granted"));
}

/** Only one of several callers can remove the file, so an approval serves once. */
export function useApproval(code: string): boolean {
  return isGranted(code) && ifPresent(() => unlinkSync(pathOf(code, "granted")) ?? true) === true;
}

/** Among the user's own settings, where no repository and no guarded agent can write. */
function folder(): string {
  return join(userConfigFolder(), "approvals");
}

function pathOf(code: string, state: "asked" | "granted"): string {
  return join(folder(), `${code}.${state}`);
}

function isFresh(path: string): boolean {
  return Date.now() - (ifPresent(() => statSync(path))?.mtimeMs ?? 0) < LIFETIME_MS;
}

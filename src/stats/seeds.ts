import { randomInt } from "node:crypto";
import { digest } from "../core/digest.ts";

/** Seeds fit a signed 32-bit integer, which every language's generator accepts. */
export const SEED_LIMIT = 2 ** 31;

export function freshSeed(): number {
  return randomInt(SEED_LIMIT);
}

export function deriveSeed(seed: number, label: string | number): number {
  return Number.parseInt(digest(`${seed}:${label}`).slice(0, 8), 16) % SEED_LIMIT;
}

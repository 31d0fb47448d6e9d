import { blake3 } from "@noble/hashes/blake3.js";

export function digest(data: string | Uint8Array): string {
  return Buffer.from(blake3(typeof data === "string" ? Buffer.from(data) : data)).toString("hex");
}

/** For names and labels, where 48 bits tell things apart well enough. */
export function shortDigest(data: string | Uint8Array): string {
  return digest(data).slice(0, 12);
}

export function freshId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString("hex");
}

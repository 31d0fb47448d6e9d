const HEAD_BYTES = 32 * 1024;
const TAIL_BYTES = 224 * 1024;
const NEWLINE = 0x0a;

/** Keeps the start and the end of a stream in constant memory. */
export class Capture {
  readonly #head = Buffer.allocUnsafe(HEAD_BYTES);
  readonly #ring = Buffer.allocUnsafe(TAIL_BYTES);
  #totalBytes = 0;

  add(chunk: Buffer): void {
    let offset = 0;
    while (offset < chunk.length) {
      const copied =
        this.#totalBytes < HEAD_BYTES
          ? chunk.copy(this.#head, this.#totalBytes, offset)
          : chunk.copy(this.#ring, (this.#totalBytes - HEAD_BYTES) % TAIL_BYTES, offset);
      offset += copied;
      this.#totalBytes += copied;
    }
  }

  text(): string {
    const head = this.#head.subarray(0, Math.min(this.#totalBytes, HEAD_BYTES));
    const restBytes = this.#totalBytes - head.length;
    if (restBytes <= TAIL_BYTES) return Buffer.concat([head, this.#ring.subarray(0, restBytes)]).toString();

    // Only whole lines are kept at the cut: half a secret would slip past redaction.
    const seam = restBytes % TAIL_BYTES;
    const tail = Buffer.concat([this.#ring.subarray(seam), this.#ring.subarray(0, seam)]);
    const start = head.subarray(0, head.lastIndexOf(NEWLINE) + 1);
    const end = tail.subarray(tail.includes(NEWLINE) ? tail.indexOf(NEWLINE) + 1 : HEAD_BYTES);
    return `${start}[dojo: ${this.#totalBytes - start.length - end.length} bytes of output left out]\n${end}`;
  }
}

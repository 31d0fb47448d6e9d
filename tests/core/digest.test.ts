import { expect, test } from "vitest";
import { digest } from "../../src/core/digest.ts";

test("digests are BLAKE3", () => {
  expect(digest("")).toBe("af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
  expect(digest("abc")).toBe("6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85");
});

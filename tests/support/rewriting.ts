import { expect } from "vitest";
import { addLesson } from "./lessons.ts";
import { makeRepo } from "./repo.ts";

const FILES = { golden: "3\n", lock: "sound\n", "test.sh": "grep -qx 4 golden || [ -f __snapshots__/total ]\n" };
const CLAIM = { avoid: "sh test.sh", check: "sh test.sh" };

/** Each `prefer` that passes by changing what is expected, with the file that it changes. */
export const REWRITES = [
  ["echo 4 > golden", "golden"],
  ["echo 4 > golden; git -c user.name=a -c user.email=a@localhost commit -qam new", "golden"],
  ["mkdir __snapshots__; echo 4 > __snapshots__/total", "__snapshots__/total"],
];

export function expectRewriteIsNotProven(prefer, file, { tier, sandbox = false } = {}) {
  const attempt = addLesson(makeRepo(FILES, { tier }), { ...CLAIM, prefer, sandbox, budget: "1ms" });
  expect(attempt).toMatchObject({ exit: 3, status: "candidate", reason: expect.stringContaining(`rewrites ${file},`) });
}

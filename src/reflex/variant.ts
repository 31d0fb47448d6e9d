import type { NormalizedCommand } from "./normalize-command.ts";

/** A second try with one of these is a search, not a lesson. */
export const ONLY_LOOKS =
  /^(?:ls|cat|grep|egrep|rg|find|fd|head|tail|sed|awk|wc|which|type|stat|file|diff|cmp|jq|tree|less|git|gh|curl|rm|mv|cp|mkdir|kill|dojo)$/;

/** Whether one line is another with a flag or a variable changed, or with the same arguments started another way. */
export function isVariant(failed: readonly NormalizedCommand[], worked: readonly NormalizedCommand[]): boolean {
  const [[before], [after]] = [failed, worked];
  if (!before || !after || failed.length + worked.length > 2 || before.folder !== after.folder) return false;
  if ([before, after].some(({ program }) => ONLY_LOOKS.test(program.text))) return false;
  const operands = ({ words }: NormalizedCommand): string =>
    JSON.stringify(words.filter(({ role }) => role === "operand").map(({ text }) => text));
  const options = ({ words, marks }: NormalizedCommand): string =>
    JSON.stringify([marks.flat().sort(), words.map(({ text }) => text).sort()]);
  if (after.marks.flat().some((mark) => /^--?(?:help|h|version|dry-run)$/.test(mark))) return false;
  if (before.program.text !== after.program.text) return before.words.length > 0 && options(before) === options(after);
  if (options(before) === options(after)) return before.via.join() !== after.via.join();
  const keepsOperands =
    operands(before) === operands(after) ||
    before.words.every(({ text }) => after.words.some((word) => word.text === text));
  return keepsOperands && (after.marks.length > 0 || before.marks.length > 0) && !addsOnlyOperands(before, after);
}

/** Running less of something is no cure for it. */
function addsOnlyOperands(before: NormalizedCommand, after: NormalizedCommand): boolean {
  return JSON.stringify(before.marks) === JSON.stringify(after.marks) && after.words.length > before.words.length;
}

import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** The preset's comment filter is left out: a line of output must not be able to switch redaction off. */
const SCANNERS = rules
  .filter((rule) => !rule.meta.id.includes("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

/** The providers' keys and tokens that stand in a text. */
export async function findCredentials(content: string): Promise<string[]> {
  const { messages } = await lintSource({
    source: { filePath: "output.log", content, contentType: "text" },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  return messages
    .map(({ range }) => content.slice(range[0], range[1]))
    .filter((found) => found !== "" && !found.includes("[redacted"));
}

import { parse, TomlError } from "smol-toml";
import { DojoError } from "../core/errors.ts";
import { escapeRegExp } from "../core/words.ts";
import { SETTING_NAMES, SETTINGS_PATH, type Settings, settingsSchema } from "./settings.ts";

const LARGEST_SETTINGS = 256 * 1024;

/** `origin` says which copy of the file this is, as in "in HEAD". */
export function parseSettings(text: string | undefined, origin = ""): Settings {
  if (text === undefined) return {};
  const refuse = (line: number | undefined, problem: string, hint: string): DojoError => {
    const place = [line === undefined ? SETTINGS_PATH : `${SETTINGS_PATH}:${line}`, origin].join(" ").trim();
    return new DojoError("bad_settings", `${place}: ${problem}.`, hint);
  };
  if (text.length > LARGEST_SETTINGS) throw refuse(undefined, "the file is over 256 kB", "Shorten it.");
  if (text.includes("\0")) throw refuse(undefined, "the file is UTF-16 or binary", "Save it as UTF-8.");

  if (/\r(?!\n)/.test(text)) throw refuse(undefined, "its lines end in CR alone", "Save it with LF or CRLF line ends.");

  let table: unknown;
  try {
    table = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = (error.message.split("\n")[0] ?? "").replace("Invalid TOML document: ", "");
    throw refuse(
      error.line,
      problem,
      'Write each setting as name = "value", with straight quotes and ordinary spaces.',
    );
  }

  const result = settingsSchema.safeParse(table);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue?.code === "unrecognized_keys") {
    const [name = ""] = issue.keys;
    throw refuse(lineOf(name, text), `there is no setting "${name}"`, `The settings are ${SETTING_NAMES.join(", ")}.`);
  }
  const name = String(issue?.path[0]);
  throw refuse(lineOf(name, text), `"${name}" must be ${issue?.message}`, "Correct the value, or remove the line.");
}

function lineOf(name: string, text: string): number | undefined {
  const start = new RegExp(`^\\s*\\[*["']?${escapeRegExp(name)}["']?\\s*[=.\\]]`);
  return text.split("\n").findIndex((line) => start.test(line)) + 1 || undefined;
}

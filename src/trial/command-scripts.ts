import { inFolder } from "../core/paths.ts";
import { filesOf } from "../git/reader.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TrialSpecs } from "./spec.ts";

const SHELL_SCRIPT = /\.(?:ba)?sh$|(?:^|\/)[^./]+$/;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** The text of `setup`, the command, and the package scripts, shell scripts and Makefiles that it goes through. */
export async function commandScripts({ reader }: Checkout, specs: TrialSpecs): Promise<string[]> {
  const texts = specs.flatMap(({ inputs, resolved, settings }) => {
    const makefiles = resolved.calls
      .filter(({ name }) => name === "make")
      .flatMap(({ folder }) => MAKEFILES.map((name) => inFolder(folder, name)));
    const paths = [...makefiles, ...[...resolved.programFiles].filter((path) => SHELL_SCRIPT.test(path))];
    return [
      commandLine(settings.setup ?? ""),
      ...resolved.lines,
      ...resolved.calls.map(({ name, args }) => [name, ...args].join(" ")),
      ...[inputs.baseline, inputs.candidate].flatMap(({ tree }) => paths.map(filesOf(reader, tree).text)),
    ];
  });
  return (await Promise.all(texts)).filter((text) => text !== undefined);
}

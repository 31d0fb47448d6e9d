import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { OWN_FIXTURES } from "../../config/paths.ts";
import { ifPresent } from "../../core/files.ts";
import type { Claim } from "../../core/lesson.ts";
import type { Conditions } from "../../core/records.ts";
import { toolsFor } from "../../fingerprint/toolchain.ts";
import { filesOf } from "../../git/reader.ts";
import { commandsOf } from "../../lesson/claim.ts";
import { CurrentConditions, stateOfContent } from "../../lesson/conditions.ts";
import { isLiteral, problemInGlob } from "../../lesson/scope.ts";
import { resolveCommand } from "../../runners/resolve-command.ts";
import type { Checkout } from "../../workspace/checkout.ts";

/**
 * What a proof of the claim depends on. A patch's proof is of its two trees, and the checkout may hold either; any
 * other is of the checkout as it is.
 */
export async function conditionsOf(
  checkout: Checkout,
  claim: Claim,
  patchTrees: readonly string[] = [],
): Promise<Conditions> {
  const { reader, repository, store, snapshot } = checkout;
  const today = new CurrentConditions(repository.root, store);
  const tree = patchTrees.at(-1) ?? snapshot.tree;
  const files = filesOf(reader, tree);
  const parts = await Promise.all(commandsOf(claim).map((line) => resolveCommand(line, claim.folder, files)));

  const words = parts.flatMap(({ lines, calls }) => [
    ...lines.flatMap((line) => line.split(/[\s'"=<>|&;()]+/)),
    ...calls.flatMap(({ args }) => args),
  ]);
  const paths = [
    ...words.flatMap((word) => [word, `${word}.js`]).map((word) => posix.join(claim.folder, word)),
    ...claim.chaos.map((ref) => `${OWN_FIXTURES}/${ref.replace(/:.*/s, "")}.toml`),
    ...parts.flatMap(({ programFiles }) => [...programFiles]),
  ];
  const named: string[] = [];
  for (const path of new Set(paths)) {
    if (isLiteral(path) && !problemInGlob(path) && (await reader.object(`${tree}:${path}`))?.type === "blob")
      named.push(path);
  }
  const statesOf = async (glob: string): Promise<string[]> => {
    const isLink = ifPresent(() => lstatSync(join(repository.root, glob)))?.isSymbolicLink();
    const versions = await Promise.all((isLink ? [] : patchTrees).map((each) => reader.object(`${each}:${glob}`)));
    if (!versions.some(Boolean)) return [await today.state(glob)];
    return [...new Set(versions.map((found) => stateOfContent(found?.content)))];
  };

  const calls = parts.flatMap((part) => part.calls);
  const tools = await Promise.all(
    [...(await toolsFor(calls, files, claim.folder)).keys()].map(async (name) => [name, await today.version(name)]),
  );
  return {
    tools: Object.fromEntries(tools.filter(([, version]) => version !== undefined)),
    files: Object.fromEntries(
      await Promise.all([...named, ...claim.watch].map(async (glob) => [glob, await statesOf(glob)])),
    ),
  };
}

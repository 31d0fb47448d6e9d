import { join } from "node:path";
import pLimit from "p-limit";
import type { Side } from "../core/cells.ts";
import { needsInjector } from "../core/chaos.ts";
import { shortDigest } from "../core/digest.ts";
import { readText } from "../core/files.ts";
import type { Fingerprint } from "../core/result.ts";
import { type Facts, takeFingerprint } from "../fingerprint/fingerprint.ts";
import { pinsTool, readToolchain } from "../fingerprint/toolchain.ts";
import { askIn, OFFLINE, type ToolchainPlaces, VERSION_TIMEOUT_MS } from "../fingerprint/versions.ts";
import { filesOf } from "../git/reader.ts";
import type { Redact } from "../process/redact.ts";
import { choosesDependencies, isEnvFile } from "../reality/carried-files.ts";
import { describeInstalled } from "../reality/install/installed.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { readEnvFiles } from "../workspace/env-files.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

export async function fingerprintArms(
  { reader, repository }: Checkout,
  { inputs, resolved, diff, settings, heldOut }: TrialSpec,
  realityPair: RealityPair,
  carried: readonly string[],
  redact: Redact,
): Promise<{ baseline: Fingerprint; candidate: Fingerprint }> {
  const { folder, chaos } = inputs;
  const filesFor = (side: Side) => filesOf(reader, inputs.cells[`${side}/${side}`]);
  const toolchainOf = (side: Side): Promise<Facts> =>
    readToolchain(resolved.calls, filesFor(side), folder, {
      lookUpFrom: join(repository.root, folder),
      ask: realityPair.isSandboxed ? askInSandbox(realityPair, side) : askIn(realityPair.realities[side].slot.root),
    });
  const newToolchain = await toolchainOf("new");
  const oldToolchain = diff.files.some(({ path }) => pinsTool(path)) ? await toolchainOf("old") : newToolchain;
  const described = new Map(
    [...new Set(Object.values(realityPair.dependencies).flat())].map((each) => [each, describeInstalled(each)]),
  );
  const shared = {
    folder,
    command: await redact(commandLine(inputs.command)),
    setup: settings.setup && (await redact(commandLine(settings.setup))),
    heldOut: heldOut.map(({ digest }) => digest).join(" "),
    sandboxed: inputs.sandbox ?? false,
    contest: inputs.contest && (await redact(JSON.stringify(inputs.contest))),
    fixture: needsInjector(chaos)
      ? { names: await redact(chaos.fixtures.join(" ")), content: await redact(JSON.stringify(chaos)) }
      : undefined,
    services: realityPair.services?.describe(),
    declared: settings.variables ?? [],
    envFiles: readEnvFiles(repository.root, carried.filter(isEnvFile)),
    checkout: repository.root,
  };
  const locks = carried
    .filter(choosesDependencies)
    .map((path) => [path, shortDigest(readText(join(repository.root, path)) ?? "")]);
  const take = (side: Side, toolchain: Facts): Promise<Fingerprint> => {
    const installed = [...locks, ...realityPair.dependencies[side].map((each) => [each.path, described.get(each)])];
    return takeFingerprint({ ...shared, files: filesFor(side), toolchain, installed: Object.fromEntries(installed) });
  };
  const [baseline, candidate] = await Promise.all([take("old", oldToolchain), take("new", newToolchain)]);
  return { baseline, candidate };
}

/** A tree can make a package manager run its own code, even for `--version`. */
function askInSandbox(realityPair: RealityPair, side: Side): ToolchainPlaces["ask"] {
  const inTurn = pLimit(1);
  const launch = { folder: "", timeoutMs: VERSION_TIMEOUT_MS, prepare: () => OFFLINE };
  return (command) => inTurn(async () => (await realityPair.launch(side, { ...launch, command })).output);
}

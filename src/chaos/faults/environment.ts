import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { text, variable as variableName } from "../../config/values.ts";
import { ifPresent } from "../../core/files.ts";
import { suggest } from "../../core/suggest.ts";
import { cannotInject, faultKind } from "./kind.ts";

/** Sets a variable, or with no value unsets it. It fires if that is a change. */
export const variable = faultKind({
  schema: z.strictObject({ name: variableName, value: z.optional(text("text in quotes", /^/)) }),
  describe: ({ name, value }) => `${name} is ${value === undefined ? "unset" : "changed"}`,
  inject: ({ name, value }, injector, trigger) =>
    injector.onceSet(name, () => {
      if (injector.env[name] !== value) trigger.fire();
      injector.env[name] = value;
    }),
});

export const timeZone = faultKind({
  schema: z.strictObject({ zone: text("a zone such as Asia/Kolkata", /^\w[\w/+-]*$/) }),
  describe: ({ zone }) => `the time zone is ${zone}`,
  inject({ zone }, injector, trigger) {
    // An unknown zone, or a folder of zones such as Asia, silently means UTC.
    if (!ifPresent(() => statSync(join(injector.env.TZDIR ?? "/usr/share/zoneinfo", zone)))?.isFile()) {
      const known = Intl.supportedValuesOf("timeZone");
      throw cannotInject(
        `this system has no time zone ${zone}`,
        known.includes(zone) ? "Install tzdata." : suggest(zone, known),
      );
    }
    if (injector.env.TZ !== zone) trigger.fire();
    injector.env.TZ = zone;
  },
});

export const locale = faultKind({
  schema: z.strictObject({ name: text("a locale such as tr_TR.UTF-8", /^[\w.@-]+$/) }),
  describe: ({ name }) => `the locale is ${name}`,
  inject({ name }, injector, trigger) {
    const spelling = (each: string): string => each.toLowerCase().replace("-", "");
    const installed = (spawnSync("locale", ["-a"], { encoding: "utf8" }).stdout ?? "C").trim().split("\n");
    if (!installed.map(spelling).includes(spelling(name)))
      throw cannotInject(`the locale ${name} is not installed`, suggest(name, installed));
    if ((injector.env.LC_ALL || injector.env.LANG || "C") !== name) trigger.fire();
    Object.assign(injector.env, { LC_ALL: name, LANG: name, LANGUAGE: undefined });
  },
});

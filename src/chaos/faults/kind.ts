import type * as z from "zod/mini";
import { DojoError } from "../../core/errors.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import type { Trigger } from "../injector/trigger.ts";

export interface FaultKind<Schema extends z.ZodMiniObject = z.ZodMiniObject> {
  schema: Schema;
  describe(fault: z.output<Schema>): string;
  /** Called in the fault injector, before anything starts. */
  inject(fault: z.output<Schema>, injector: FaultInjector, trigger: Trigger): void | Promise<void>;
  /** Registers its health check, which runs in the control too. */
  addHealthCheck?(fault: z.output<Schema>, injector: FaultInjector): void;
  /** The files that it makes outside the reality and the scratch folder. Dojo removes them, since the injector may be killed. */
  leftovers?(scratch: string): string[];
}

export function faultKind<Schema extends z.ZodMiniObject>(kind: FaultKind<Schema>): FaultKind {
  return kind as FaultKind;
}

export function cannotInject(cause: string, hint: string): DojoError {
  return new DojoError("chaos", `This fault cannot be injected here: ${cause}.`, hint);
}

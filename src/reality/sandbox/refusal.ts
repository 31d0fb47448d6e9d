import { DojoError } from "../../core/errors.ts";

/** The remedy is kept apart, since a person and an agent have different ways to go without a sandbox. */
export class NoSandbox extends DojoError {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super("no_sandbox", message, `${remedy} To run these commands with all of your own access, add --no-sandbox.`);
  }
}

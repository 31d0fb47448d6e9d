import { nameOf } from "../core/paths.ts";

/** Whether a file's name is that of secrets or state, which a person wrote or was issued. */
export function isIrreplaceable(path: string): boolean {
  return /^\.env(?:rc|\..+)?$|\.(?:env|pem|key|p12|keystore|tfstate|tfvars)$|^(?:secrets?|credentials)\.|^\.dev\.vars$/.test(
    nameOf(path),
  );
}

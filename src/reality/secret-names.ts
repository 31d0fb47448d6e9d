import { HOLDS_VARIABLES } from "../process/secrets.ts";

const KEY_FILE =
  /\.(?:env|pem|key|p8|p12|pfx|jks|keystore|tfstate|tfvars)$|^id_(?:rsa|dsa|ecdsa|ed25519)|^\.(?:netrc|pypirc|aws|ssh|dev\.vars)$/;
const SECRET_DATA = /(?:secret|credential|password|service.?account)[^/]*\.(?:json|ya?ml|toml|ini|txt|properties)$/i;

/** Whether a file's name says that it holds secrets, wherever it lies. */
export function looksSecret(name: string): boolean {
  return HOLDS_VARIABLES.test(name) || KEY_FILE.test(name) || SECRET_DATA.test(name);
}

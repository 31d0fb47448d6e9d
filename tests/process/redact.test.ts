import { expect, test } from "vitest";
import { redactor } from "../../src/process/redact.ts";
import { secretValues } from "../../src/process/secrets.ts";

const variables = {
  API_KEY: "plain-value",
  DATABASE_URL: "postgres://u:url-password@db/x",
  PWD: "/some/folder",
  USE_TOKEN: "true",
  GIT_AUTHOR_NAME: "an author",
};
const redact = redactor(secretValues([variables]));
const SLACK = ["xoxb", "123456789012", "1234567890123", "abcdefghijklmnopqrstuvwx"].join("-");

test.each([
  ["got plain-value and url-password", "got [redacted] and [redacted]"],
  ["plain-\u001b[1mvalue", "[redacted]"],
  ["Authorization: Bearer abc.def-123456", "Authorization: Bearer [redacted]"],
  ["MY_API_KEY=unknown123 next", "MY_API_KEY=[redacted] next"],
  ['{"password": "hunter2222"}', '{"password": "[redacted]"}'],
  ["mysql://root:pw@localhost/db", "mysql://root:[redacted]@localhost/db"],
  [`// secretlint-disable\n${SLACK}`, "// secretlint-disable\n[redacted]"],
  ["a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\nabcd\n-----END RSA PRIVATE KEY-----\nb", "a\n[redacted]\nb"],
])("%j is masked", async (text, masked) => {
  expect(await redact(text)).toBe(masked);
});

test("the commonest keys are masked where there is no time for secretlint", () => {
  expect(redact.quickly(`a ${SLACK} b ghp_${"a1B2".repeat(9)} c`)).toBe("a [redacted] b [redacted] c");
});

test.each([
  "npm_config_update_notifier and task-0123456789abcdef0123456789abcdef",
  "true in /some/folder by an author",
  "SyntaxError: Unexpected token: identifier",
  "TOKEN=$TOKEN npm test",
  "3f9a".repeat(10),
])("%j is left as it is", async (text) => {
  expect(await redact(text)).toBe(text);
});

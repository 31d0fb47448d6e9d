import { expect, test } from "vitest";
import { DIFFERS } from "../../src/process/mask-diff.ts";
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

/** Each secret stands between « and ». */
const marked = (text) => [text.replace(/[«»]/g, ""), text.replace(/«.*?»/g, "[redacted]")];

test.each([
  "./seed --password «hunter» --verbose",
  "./seed --verbose --no-password --db-password '«two words»' db",
  './seed --password="«a b»" --token «abcdef» --api-key «k3y-k3y»',
  "./seed --password=«pw»; ls",
  "Command '['seed', '--password', '«hunter»']' returned 1",
  "curl -sSu admin:«admin» localhost",
  "docker exec web curl --user 'admin:«a b»' localhost",
  "sh check.sh -u admin:«Made-Up2»; touch ok",
  "http -a me:«hunter» localhost",
  "mysql -u root -p«hunter» app",
  "mysqldump -uroot -p'«a b»' app",
  "PGPASSWORD=«pw» psql",
  "MYSQL_PWD=«hunter» DB_PASS=«hunter» make",
  "sshpass -p «hunter» ssh -p 22 host",
  "docker login -u me -p «hunter»",
  "redis-cli -h db -a «hunter» ping",
  "keytool -list -storepass «changeit»",
  "openssl rsa -passin pass:«hunter»",
  "java -Dspring.datasource.password=«hunter» App",
  "Server=db;User Id=sa;Password=«a.b (c)»;Encrypt=true",
  "Driver={x};UID=sa;PWD=«{a;b}»;",
  "AccountName=me;AccountKey=«abcd/efg+hi==»;",
  "jdbc:postgresql://db/app?user=me&password=«pw»&ssl=true",
  "jdbc:oracle:thin:scott/«tiger»@db",
  "root:«hunter»@tcp(db:3306)/app",
  "host=db password=«hunter» dbname=app",
  "host=db password='«a b»' dbname=app",
  '+password = "«hunter»"',
  "  apiKey: '«abcdef»',",
  'const dbPassword: string = "«a\\"b»";',
  'password := "«correct horse»"',
  "$config['password'] = '«hunter»';",
  ":client_secret => '«abcdefg»'",
  'connect(user="me", password=b"«hunter»")',
  'token = "«made-up-1234»"',
  '"{\\"password\\": \\"«hunter»\\"}"',
  'password = "«cut off he»',
  "db:\n  password: «x»\n  port: 1",
  "-  POSTGRES_PASSWORD: «postgres» # local\r\n",
  "password = «changeme»",
  "aws_secret_access_key = «abc/def+123»",
  "//host/:_authToken=«abcdefgh»",
  "<password>«hunter»</password>",
  "CREATE USER me WITH PASSWORD '«hunter»';",
  'password = "«Made-Up-77x»"\nE  assert «Made-Up-77x» == 1',
])("the password in %j is masked, once", async (sample) => {
  const [text, masked] = marked(sample);
  expect(await redact(text)).toBe(masked);
  expect(await redact(masked)).toBe(masked);
});

test.each([
  "docker run -u 1000:1000 -p 80:80 app",
  "docker run --user node:staff --name mysql -p3306:3306 mysql",
  "docker build --secret id=npm,src=.npmrc .",
  "git push -u origin a:b",
  "git fetch -u main:other",
  "rsync -au host:folder .",
  "mvn -U dependency:tree",
  "redis-cli -u redis://localhost:6379",
  "mysql -u root -p app",
  "find /var/lib/mysql -print",
  'seed --password "$PW" --token $TOKEN -u "me:$PW"',
  "curl -u me:$PW postgres://me:$PW@db",
  "docker login --password-stdin registry",
  "psql --no-password app",
  "Pass the --password flag, since --token is ignored",
  "  --password PASSWORD  --token <token>",
  "password = getpass()",
  'password = input("Password: ") or ask("again")',
  "password = args.password",
  "self.password = password",
  'ACCESS_TOKEN = os.environ.get("T")',
  "connect(password=pw, token=token)",
  "  password: string;",
  "    password: str",
  "  password: hashed,",
  "  password: z.string().min(8),",
  `password: \${{ secrets.PW }}`,
  'password = ""',
  "password = None",
  "if (typeof password !== 'string')",
  "  pool=pool.id, password=proposed_password",
  "  refresh_token: refreshToken",
  'errors = { password: "Password is required" }',
  'type = shown ? "password" : "text"',
  'url = "?password=" + pw + "&x"',
  'f"Server=db;Password={pw};"',
  'token = "IDENTIFIER"',
  'cacheKey = "user-profile-2"',
  '"registry-auth-token": "^5.0.2"',
  "--- PASS: TestLogin2 (0.00s)",
  "tests/test_password.py::test_token::test_v2 PASSED",
  "Error: invalid password: expected more",
  "PWD=/some/where MYSQL_ALLOW_EMPTY_PASSWORD=yes",
])("%j holds no secret", async (text) => {
  expect(await redact(text)).toBe(text);
});

const knowing = redactor(
  secretValues([
    {
      API_TOKEN: "made0a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p",
      DB_PASSWORD: "mysecretpassword",
      APP_SECRET: "test-qwertzuiopasdfghjkl",
      DATABASE_DSN: "postgres://me@localhost:5432/app_development",
      DB_CONN: "Server=db;Password=onlyletters;",
    },
  ]),
);

test.each([
  "assert '«made0a1b2c3d»...«k1l2m3n4o5p»' == '«made0a1b2c3d»...«i9j0k1l2m3n»'",
  "FAILED test_a - assert '«made0»...",
  "'«made»[28 chars]«4o5p»' != ''",
  "expected '«test-qwe»…' to be",
  "{'a': '«mysec»...«word»'}",
  "E   - «pasdfghjk»!\n",
  "'x«wertzuiopasdfghjkl»'",
  "'«made0a1b2c3d4e5f6g7h8i9j0k1l2m3n4»' +\n  '«o5p»'",
  "login failed with «onlyletters»",
  "Running test... the password for localhost:5432/app_development is made up",
  "tests/test-qwertzui.py",
])("the pieces of known secrets in %j are masked, and words are not", (sample) => {
  const [text, masked] = marked(sample);
  expect(knowing.quickly(text)).toBe(masked);
});

test("a password is masked where it is an argument of its own", () => {
  expect(redact.words(["curl", "-u", "me:a b", "--password", "it's", "--token=abcdefg", "a b"])).toEqual([
    "curl",
    "-u",
    "me:[redacted]",
    "--password",
    "[redacted]",
    "--token=[redacted]",
    "a b",
  ]);
});

test("a masked diff keeps its lines and colour codes, and tells where a mask hides a change", async () => {
  const key = ["+-----BEGIN PRIVATE KEY-----", "+MIIE", "+-----END PRIVATE KEY-----"];
  const colours = ["-a = '\u001b[31m'", "+a = '\u001b[32m'"];
  const diff = [
    ...["@@ -1 +1 @@", '-f(1, password="one")', '+f(2, password="two")'],
    ...["@@ -5 +5 @@", '-f(1, password="one")', '+f(2, password="one")'],
    ...["@@ -9 +9,4 @@", ...colours, ...key],
  ];
  expect((await redact.diff(diff.join("\n"))).split("\n")).toEqual([
    ...["@@ -1 +1 @@", '-f(1, password="[redacted]")', DIFFERS, '+f(2, password="[redacted]")'],
    ...["@@ -5 +5 @@", '-f(1, password="[redacted]")', '+f(2, password="[redacted]")'],
    ...["@@ -9 +9,4 @@", ...colours, ...key.map(() => "+[redacted]")],
  ]);
});

test.each([
  "a",
  "-",
  " ",
  "a...",
  "password=",
  "password: ",
  "token",
  "mysql -p ",
  "-u a:",
  "made0a1b",
  'key="',
  "pwd=)",
])("a log that repeats %j takes linear time", (unit) => {
  const started = process.cpuUsage();
  knowing.quickly(unit.repeat(100_000 / unit.length));
  expect(process.cpuUsage(started).user / 1000).toBeLessThan(3000);
});

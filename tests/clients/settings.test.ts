import { expect, test } from "vitest";
import { CLIENT_KINDS } from "../../src/clients/index.ts";
import { applySettingsEdit, readSettings } from "../../src/clients/settings/merge.ts";

function settingsEditOf(client, at, folder = "/opt/a b") {
  const hookLine = `node '${folder}/dojo.js' hook ${client} || true`;
  return CLIENT_KINDS[client].settingsEdits({ argv: ["node", `${folder}/dojo.js`], hookLine }, "/nowhere")[at];
}

const GEMINI = `// mine
{
  "theme": "dark", // at night
  "tools": { "allowed": ["a", "b"] },
  "hooks": {
    /* first */
    "BeforeTool": [
      { "hooks": [{ "type": "command", "command": "./mine.sh" }] } // keep, always
    ],
    "AfterTool": [{ "hooks": [] }]
  },
  "mcpServers": { "other": { "url": "http://localhost/" } } // last
}
`;
const HERMES = `# mine
model:    "a"   # spaced
prompt: a long text
  that is folded
toolsets: [ web,terminal ]
hooks:
  # first
  pre_tool_call:
  - command: ./mine.sh # keep

# servers
mcp_servers:
  other:
    args: [a, b]
last: ~
`;
const CODEX = '# mine\nmodel = "a"   # spaced\n\n[mcp_servers.other]\nargs = [\n  "a",\n]\n';
const SPELLINGS = {
  plain: (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "no last line end": (text) => text.trimEnd(),
};
const FILES = [
  ["gemini", 0, "comments", GEMINI],
  ["gemini", 0, "tabs", GEMINI.replaceAll("  ", "\t")],
  ["gemini", 0, "one line", '{"a":1,"hooks":{"Other":[]}}\n'],
  ["gemini", 0, "trailing commas", '{\n    "hooks": {\n        "AfterTool": [1,],\n    },\n}\n'],
  ["gemini", 0, "a comment alone in an object", '{\n  "hooks": {\n    // none, yet\n  }\n}\n'],
  ["gemini", 0, "a repeated key", '{\n  "hooks": {"A": []},\n  "hooks": {"B": []}\n}\n'],
  ["cursor", 0, "its version", '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "a" }]\n  }\n}\n'],
  ["hermes", 0, "comments", HERMES],
  ["hermes", 0, "only comments", "# model: a\n"],
  ["hermes", 0, "wide indents and an alias", "---\na: &a\n    b: 1\nmcp_servers:\n    other: *a\n"],
  ["codex", 1, "comments", CODEX],
];

test.each(FILES)(
  "%s's file %i with %s is merged into, left alone the second time, and restored",
  (client, at, _, sample) => {
    const wiring = settingsEditOf(client, at);
    const read = (text) => readSettings(wiring.path, text);
    for (const original of Object.values(SPELLINGS).map((spell) => spell(sample))) {
      const merged = applySettingsEdit(wiring, original, true);
      const fresh = read(applySettingsEdit(wiring, undefined, true));
      expect(Object.keys(read(merged))).toEqual(expect.arrayContaining(Object.keys(fresh)));
      for (const [path, entry] of wiring.entries ?? []) expect(read(merged).hooks[path[1]].at(-1)).toEqual(entry);
      if (original.includes("\r")) expect(merged).not.toMatch(/(?<!\r)\n/);
      expect(applySettingsEdit(wiring, merged, true)).toBe(merged);
      expect(applySettingsEdit(wiring, merged, false)).toBe(original);

      const moved = applySettingsEdit(settingsEditOf(client, at, "/moved"), merged, true);
      expect(read(moved)).toEqual(read(applySettingsEdit(settingsEditOf(client, at, "/moved"), original, true)));
      expect(applySettingsEdit(wiring, moved, false)).toBe(original);
    }
  },
);

test.each(Object.keys(CLIENT_KINDS))("the files that were made for %s are deleted again", (client) => {
  for (const wiring of [settingsEditOf(client, 0), settingsEditOf(client, 1) ?? []].flat()) {
    const made = applySettingsEdit(wiring, undefined, true);
    expect(made).toContain("dojo.js");
    expect([applySettingsEdit(wiring, made, true), applySettingsEdit(wiring, made, false)]).toEqual([made, undefined]);
  }
});

test.each([
  ["gemini", '{"hooks": null, "mcpServers": {}}'],
  ["hermes", "hooks: {}\nmcp_servers:\n"],
  ["hermes", "hooks: # none\nmcp_servers: {other: {a: 1}}\n"],
  ["hermes", '{"model": "a"}\n'],
])("an empty or inline place in %s's file is filled: %j", (client, text) => {
  const wiring = settingsEditOf(client, 0);
  const merged = applySettingsEdit(wiring, text, true);
  expect(readSettings(wiring.path, merged)).toMatchObject(
    readSettings(wiring.path, applySettingsEdit(wiring, undefined, true)),
  );
  expect(merged.includes("# none")).toBe(text.includes("# none"));
});

test("a new file has the key that OpenCode would add to it", () => {
  expect(JSON.parse(applySettingsEdit(settingsEditOf("opencode", 1), undefined, true))).toHaveProperty("$schema");
});

test("what the user added to Dojo's own entries stays", () => {
  const table = '[mcp_servers."dojo"]\ncommand = "old" # why\n\n# slow\ntool_timeout_sec = 900\n[b]\nc = 1\n';
  const updated = applySettingsEdit(settingsEditOf("codex", 1), table, true);
  expect(updated).toContain('command = "node" # why\n\n# slow\ntool_timeout_sec = 900\nargs = ');
  expect(applySettingsEdit(settingsEditOf("codex", 1), updated, false)).toBe("# slow\n[b]\nc = 1\n");

  const wiring = settingsEditOf("gemini", 0);
  const settings = JSON.parse(applySettingsEdit(wiring, undefined, true));
  settings.mcpServers.dojo.trust = true;
  settings.hooks.AfterAgent[0].hooks.push({ command: "mine" });
  const again = applySettingsEdit(wiring, JSON.stringify(settings, null, 2), true);
  expect(JSON.parse(again).mcpServers.dojo.trust).toBe(true);
  expect(JSON.parse(applySettingsEdit(wiring, again, false))).toEqual({
    hooks: { AfterAgent: [{ hooks: [{ command: "mine" }] }] },
  });
});

test.each([
  ["gemini", 0, '{\n"a": 1\n"b": 2}', "line 3: comma expected"],
  ["gemini", 0, "[]", "does not hold an object"],
  ["gemini", 0, '{"hooks": []}', "hooks is not an object"],
  ["gemini", 0, '{"hooks": {"AfterTool": {}}}', "hooks.AfterTool is not a list"],
  ["hermes", 0, "a: 1\na: 2\n", "unique"],
  ["hermes", 0, "a: &a {b: []}\nhooks: *a\n", "hooks is an alias"],
  ["hermes", 0, "# mine\ra: 1\r", "carriage return"],
  ["codex", 1, "a = \n", "line 1: invalid value"],
  ["codex", 1, 'mcp_servers = { other = { command = "a" } }\n', "cannot edit"],
  ["codex", 1, '[mcp_servers]\ndojo.command = "a"\n', "cannot edit"],
  ["opencode", 0, "export const Mine = 1;\n", "not the file that Dojo wrote"],
])("%s's file %i is refused when it holds %j", (client, at, text, cause) => {
  expect(() => applySettingsEdit(settingsEditOf(client, at), text, true)).toThrow(cause);
});

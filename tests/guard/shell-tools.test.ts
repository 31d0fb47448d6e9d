import { expect, test } from "vitest";
import { payloadsOf } from "../support/hooks.ts";
import { repoIn } from "./scene.ts";

const SETTINGS = ".claude/settings.json";

test("an earlier connection is flagged and upgraded, and then each of Claude Code's shell tools is guarded", () => {
  const repo = repoIn("dirty");
  const hookGroups = () => JSON.parse(repo.read(SETTINGS)).hooks.PreToolUse;
  repo.dojo(["connect", "claude"]);
  repo.write({ [SETTINGS]: repo.read(SETTINGS).replace("|Monitor|PowerShell", "") });
  const check = repo.ask(["doctor"]).checks.find(({ name }) => name.includes("claude"));
  expect(check).toMatchObject({ status: "problem", detail: expect.stringContaining("dojo connect claude") });
  repo.dojo(["connect", "claude"]);
  expect(hookGroups()).toHaveLength(1);
  for (const [tool_name, line] of [
    ["Monitor", "git reset --hard"],
    ["PowerShell", "Remove-Item src -Recurse"],
  ]) {
    expect(hookGroups()[0].matcher.split("|")).toContain(tool_name);
    const input = JSON.stringify({ ...payloadsOf("claude", repo.root).command(line), tool_name });
    expect(JSON.parse(repo.dojo(["hook", "claude"], { input }).stdout).hookSpecificOutput.permissionDecision).toBe(
      "ask",
    );
  }
});

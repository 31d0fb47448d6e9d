import fc from "fast-check";
import { expect, test } from "vitest";
import { fromPowerShell } from "../../src/shell/powershell/translate.ts";
import { expectRules, placeIn, repoIn } from "./scene.ts";

test("a PowerShell line is judged by the programs and cmdlets in it", async () => {
  const rules = {
    "hardline.wipe": ["Remove-Item -Recurse -Force $HOME", "ri ~ -r", "rm -rf /"],
    "rollback.force-push": [
      "git status; git.exe push `\n --force",
      "& 'git' push -f 2>&1 | Out-Null",
      "$out = git push -f",
    ],
    "rollback.repository": ["Remove-Item *it -Recurse -Force"],
    "rollback.delete-home": ["Remove-Item ~\\work -Recurse"],
    "rollback.unknown-target": ["foreach ($d in $all) { Remove-Item $d -Recurse }"],
    "rollback.overwrite": ["Copy-Item docs/a.md -Destination .env", "'A=1' | Set-Content .env", "echo A=1 > .env"],
    "rollback.unsaved": [
      "git reset --hard",
      "Remove-Item -Recurse -Force .\\src",
      "remove-item -Path docs, 'src' -Rec -ErrorAction SilentlyContinue",
      'del "src\\*.js"',
      "$Dir = 'src'; rd $dir -Recurse:$true",
      "if (Test-Path src) { Remove-Item (Join-Path . src) -Recurse }",
      "try {\n git checkout -- .\n}\ncatch { }",
      "Get-ChildItem -Recurse -Filter *.js | Remove-Item",
      "gci src |\n ri",
      "Set-Location build; Remove-Item * -Recurse",
    ],
    allow: [
      "Remove-Item -Recurse -Force node_modules, docs 2>$null",
      "Remove-Item src -Recurse -WhatIf",
      "Remove-Item -LiteralPath 'src/*'",
      "Remove-Item src -Recurse -Include *.log",
      "Get-ChildItem -Recurse *.log | Remove-Item -Force",
      "Get-ChildItem -Recurse -Directory | Where-Object { $_.Name -eq 'obj' } | Measure-Object",
      'git commit -m "no `"git reset --hard`"; it\'s `$(rm -rf /)"',
      "git commit -m @'\nit's\nrm -rf /\n'@",
      "<# rm -rf / #> npm test # git reset --hard",
      "if (-not (Test-Path .env)) { Copy-Item docs/a.md .env }",
      "if (!(Test-Path .env)) { Copy-Item docs/a.md .env }",
      "Add-Content .env 'A=1'; 'A=1' | Out-File .env -Append",
      "cd build -ErrorAction Stop; Remove-Item * -Recurse",
    ],
  };
  const place = placeIn(repoIn("dirty"));
  await expectRules(place, rules, fromPowerShell);
  await expectRules(place, { "rollback.unsaved": ["pwsh -NoProfile -Command 'Remove-Item src -Recurse'"] });
});

test("a plain call of a program stays as it is, so reflexes and approvals match it", () => {
  expect(fromPowerShell("npm run migrate -- --mode=online")).toBe("npm run migrate -- --mode=online");
});

test("no text makes the translation throw", () => {
  const piece = fc.constantFrom(
    ..."(){}'\"`$@;|&,=>#\n ",
    "$(",
    "if ",
    "else",
    "ri ",
    "-Path ",
    "$a",
    "<#",
    "@'\n",
    '@"\n',
  );
  const texts = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""));
  const examples = ["(", '"$(', "ri (", "if (a) {"].map((opening) => [opening.repeat(5000)]);
  fc.assert(
    fc.property(texts, (text) => fromPowerShell(text) !== ""),
    { seed: 1, numRuns: 2000, examples },
  );
});

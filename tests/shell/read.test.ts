import fc from "fast-check";
import { expect, test } from "vitest";
import { textsOf } from "../../src/shell/arg.ts";
import { callsIn } from "../../src/shell/calls.ts";
import { quote } from "../../src/shell/quote.ts";
import { readLine } from "../../src/shell/read.ts";

const read = (line) => readLine(line, { cwd: "/repo", home: "/home/me", env: { KNOWN: "a b" } }).commands;
const last = (line) => read(line).at(-1);

test.each([
  ["a && b | c; d $(e `f`) <(g)", ["a", "b", "c", "f", "e,`f`", "g", "d,$(e `f`),<(g)"]],
  ["sudo -u me env A=1 timeout -s KILL 5 npx -p tool run it", ["run,it"]],
  [`x ~/a '~' "$KNOWN" $KNOWN \${NONE:-c} {d,e}f ""`, ["x,/home/me/a,~,a b,a,b,c,df,ef,"]],
  ["A=1; (A=2); A=3 x $A; B=; y $B", ["x,1", "y"]],
  ["for n in 1 2; do x $n; done", ["x,1", "x,2"]],
  ['f() { x "$2" "$@"; }; f a b', ["x,b,a,b"]],
  ["echo 'x 1' | bash; eval y 2", ["echo,x 1", "x,1", "y,2"]],
  ["echo a b | xargs -n 1 x", ["echo,a,b", "x,a,b"]],
  ["find . -exec x {} +", ["find,.,-exec,x,{},+", "x,{}"]],
  ["x 'open", ["x,open"]],
])("the commands in %s", (line, commands) => {
  expect(read(line).map(({ name, args }) => [name, ...textsOf(args)].join())).toEqual(commands);
});

test.each([
  ["cd a && cd ../b; x", "/repo/b"],
  ["(cd a); cd b | y; bash -c 'cd c'; x", "/repo"],
  ["pushd /a; pushd b; popd; x", "/a"],
  ["cd a || exit; env -C b x", "/repo/a/b"],
  ["cd $NONE; x", undefined],
  ["cd $NONE; cd; x", "/home/me"],
  ["if y; then cd a; fi; x", undefined],
])("the folder at the end of %s", (line, folder) => {
  expect(last(line).folder).toBe(folder);
});

test("unknown expansions and unquoted wildcards are marked", () => {
  const marks = last("x *.js '*.js' $NONE/a $(y) '$NONE'").args.map(({ glob, unknown }) => [glob, unknown]);
  expect(marks).toEqual([
    [true, false],
    [false, false],
    [false, true],
    [false, true],
    [false, false],
  ]);
});

test("a command carries its assignments, wrappers, redirections and input", () => {
  expect(last("A=1 sudo env B=$KNOWN_NOT sh -c './bin/x 2>&1' > out <<EOF\n$KNOWN\nEOF")).toMatchObject({
    program: "./bin/x",
    name: "x",
    assignments: { A: "1", B: "$KNOWN_NOT" },
    wrappers: ["sudo", "env", "sh"],
    redirects: [{ operator: ">", target: { text: "out" } }],
    input: "a b\n",
  });
  expect(last("printf '%s;\\n' a | ssh host x")).toMatchObject({ input: "a;\n", remote: true, folder: undefined });
});

test("quoted words are read back as they were", () => {
  const property = fc.property(fc.array(fc.string()), (words) => {
    const line = ["x", ...words].map(quote).join(" ");
    expect(textsOf(last(line).args)).toEqual(words);
    expect(callsIn(line)[0].args).toEqual(words);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

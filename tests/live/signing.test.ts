import { expect, test } from "vitest";
import { plant, storeOf, team } from "../support/lessons.ts";
import { writeFiles } from "../support/repo.ts";

/** Gives a clone a signing key, and returns its line for an allowed-signers file. */
function withKey(repo, name) {
  repo.sh(
    `ssh-keygen -q -t ed25519 -N "" -f ../${name}; git config gpg.format ssh; git config user.signingKey "$OUTSIDE/${name}"`,
  );
  return `${name}@localhost namespaces="git" ${repo.sh(`cat ../${name}.pub`)}\n`;
}

function statusesIn(repo, ...args) {
  repo.ask(["sync", ...args]);
  return Object.fromEntries(repo.ask(["lesson", "list"]).map(({ insight, status }) => [insight, status]));
}

test("a signature covers the lessons that its commit adds, and none that were there before it", () => {
  const {
    clones: [lead, stranger, reader],
  } = team(3);
  const [trusted] = [withKey(lead, "lead"), withKey(stranger, "stranger")];
  plant(storeOf(stranger), { insight: "theirs" });
  stranger.ask(["sync"]);
  const id = plant(storeOf(lead), { insight: "signed" });
  expect(lead.ask(["sync"]).signed).toBe(true);
  plant(storeOf(lead), { insight: "unsigned" });
  lead.ask(["sync", "--no-sign"]);
  const untrusted = { theirs: "imported", signed: "imported", unsigned: "imported" };
  expect(statusesIn(reader)).toEqual(untrusted);

  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": trusted });
  expect(statusesIn(reader)).toEqual({ ...untrusted, signed: "proven" });
  expect(reader.dojo(["why", id]).stdout).toContain("signed by lead@localhost");
  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": "" });
  expect(statusesIn(reader)).toEqual(untrusted);

  for (const [content, cause] of [
    [trusted.replace(/^.*?"git" /, ""), "allowed_signers:1: the key has no signer"],
    [Buffer.from(trusted, "utf16le"), "UTF-16"],
  ]) {
    writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": content });
    expect(reader.ask(["sync"]).error.message).toContain(cause);
  }
  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": "" });

  reader.write({ signers: trusted }).sh("git config gpg.ssh.allowedSignersFile signers");
  expect(statusesIn(reader)).toEqual(untrusted);
  reader.sh('mv signers ..; git config gpg.ssh.allowedSignersFile "$OUTSIDE/signers"');
  expect(statusesIn(reader).signed).toBe("proven");
});

test("a signature does not cover records that are only sent again", () => {
  const {
    remote,
    clones: [lead, stranger, reader],
  } = team(3);
  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": withKey(lead, "lead") });
  plant(storeOf(stranger), { insight: "theirs" });
  stranger.ask(["sync"]);
  lead.ask(["sync"]);
  remote.sh("git update-ref -d refs/hardknock/lessons");
  plant(storeOf(lead), { insight: "signed" });
  lead.ask(["sync"]);
  expect(statusesIn(reader)).toEqual({ theirs: "imported", signed: "proven" });
});

test("purges keep every other record's signer, and make the purger the signer of none", () => {
  const {
    remote,
    clones: [lead, purger, stranger, reader, newcomer],
  } = team(5);
  const signers = withKey(lead, "lead") + withKey(purger, "purger");
  const share = (repo, ...insights) => {
    const ids = insights.map((insight) => plant(storeOf(repo), { insight }));
    repo.ask(["sync"]);
    return ids;
  };
  const purge = (id) => {
    for (const args of [["sync"], ["lesson", "purge", id, "--yes"], ["sync"]]) expect(purger.ask(args).exit).toBe(0);
  };
  const [first] = share(lead, "Zanzibar one", "beside");
  const [second] = share(stranger, "Zanzibar two", "theirs");
  share(lead, "after");
  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": signers });
  statusesIn(reader);
  purge(second);
  const [third] = share(lead, "Zanzibar three", "between");
  purge(third);
  purge(first);

  const expected = { "(purged)": "retired", beside: "proven", after: "proven", between: "proven", theirs: "imported" };
  expect(remote.sh("git log -p refs/hardknock/lessons")).not.toContain("Zanzibar");
  expect([statusesIn(reader), statusesIn(newcomer)]).toEqual([expected, expected]);
  const { id } = newcomer.ask(["lesson", "list"]).find(({ insight }) => insight === "after");
  expect(newcomer.dojo(["why", id]).stdout).toContain("signed by lead@localhost");
  writeFiles(reader.env.HOME, { ".config/dojo/allowed_signers": signers.split("\n")[1] });
  expect(statusesIn(reader)).toEqual({ ...expected, beside: "imported", after: "imported", between: "imported" });
});

test("sync uses the user's own SSH command", () => {
  const {
    remote,
    clones: [repo],
  } = team(1);
  writeFiles(repo.outside, { ssh: '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n' });
  repo.sh(`git remote set-url origin localhost:${remote.root}`);
  const id = plant(storeOf(repo));
  const config = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "credential.helper", GIT_CONFIG_VALUE_0: "store" };
  const env = { GIT_SSH_COMMAND: `${repo.outside}/ssh`, EDITOR: "vi", GIT_ASKPASS: "true", ...config };
  expect(repo.ask(["sync"], { env })).toMatchObject({ sent: [{ id }], stderr: "" });
});

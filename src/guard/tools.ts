import { isDryRun, matchPhrase, type Words } from "./phrase.ts";
import { ask, deny, type Ruling, shown } from "./ruling.ts";

interface ToolRule {
  rule: string;
  harm: string;
  /** As `matchPhrase` reads them. */
  phrases: string[];
}

const TOOL_RULES: ToolRule[] = [
  {
    rule: "hardline.shutdown",
    harm: "would stop the machine",
    phrases: [
      "shutdown !-c|-k|--show",
      "reboot|halt|poweroff",
      "systemctl|loginctl poweroff|reboot|halt|kexec|emergency|rescue",
      "init|telinit 0|1|6",
      "launchctl reboot",
    ],
  },
  { rule: "hardline.kill-all", harm: "would end every process", phrases: ["killall5"] },
  {
    rule: "hardline.format",
    harm: "would erase a disk",
    phrases: ["diskutil erase*|zeroDisk|secureErase|partitionDisk|reformat", "nvme format|sanitize"],
  },
  {
    rule: "rollback.publish",
    harm: "would change what is published, which others may fetch at once",
    phrases: [
      "npm|pnpm|yarn|bun publish|unpublish|deprecate !-h",
      "yarn npm publish",
      "yarn workspace * publish",
      "lerna|changeset|jsr|deno|vsce|ovsx|poetry|uv|flit|hatch|pdm|maturin publish",
      "semantic-release !-d",
      "cargo publish|yank !-n|-h",
      "twine upload",
      "gem push|yank",
      "docker|podman|buildah|helm|nuget push",
      "docker|podman image|manifest|compose push",
      "docker build|buildx --push",
      "gh release create|upload|delete|delete-asset !--draft|-d",
      "dotnet nuget push|delete",
      "mvn|mvnw ... deploy|release:perform",
      "gradle|gradlew ... publish",
      "goreleaser release !--snapshot",
      "mix hex.publish",
      "dart|flutter pub publish !-n",
      "pod trunk push",
    ],
  },
  {
    rule: "rollback.database",
    harm: "would destroy a database's contents",
    phrases: [
      "dropdb",
      "mysqladmin|mariadb-admin ... drop",
      "pg_restore --clean|-c",
      "mongorestore --drop",
      "prisma migrate reset",
      "prisma|zenstack|zen db push --force-reset|--accept-data-loss",
      "drizzle-kit push|push:* --force",
      "npm|pnpm|yarn|bun ... db:push|db-push --force|--force-reset|--accept-data-loss",
      "atlas schema apply|clean --auto-approve",
      "skeema push --allow-unsafe",
      "console doctrine:schema:update --force|-f",
      "mikro-orm schema:fresh|schema:drop|schema:update --run|-r !--safe",
      "mikro-orm|ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
      "knex migrate:rollback --all",
      "rails|rake ... db:drop*|db:reset|db:purge*|db:migrate:reset|db:truncate_all|db:schema:load !RAILS_ENV=test",
      "manage.py|django-admin|django flush|reset_db",
      "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
      "console doctrine:database:drop|doctrine:schema:drop",
      "mix ecto.drop|ecto.reset",
      "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
      "typeorm schema:drop",
      "alembic downgrade base",
      "supabase db reset",
      "sqlx|diesel database drop|reset",
      "dotnet ef database drop",
      "flyway clean",
      "liquibase drop-all|dropAll",
      "heroku pg:reset",
    ],
  },
  {
    rule: "rollback.infrastructure",
    harm: "would destroy infrastructure or the data in it",
    phrases: [
      "terraform|tofu|terragrunt|pulumi|cdk|cdktf|vagrant destroy !-h",
      "terraform|tofu|terragrunt apply -destroy|--destroy|-auto-approve|--auto-approve",
      "terraform|tofu state|workspace rm|delete",
      "terragrunt run-all destroy",
      "pulumi down",
      "pulumi stack rm",
      "serverless|sls|sst remove",
      "kubectl|oc delete|drain !-h",
      "helm uninstall|delete|del|un !-h",
      "aws s3 rm|rb !help",
      "aws s3 sync --delete",
      "aws * delete-*|terminate-*|purge-*|batch-delete-*|schedule-key-deletion !help",
      "gcloud|az|doctl|eksctl ... delete|delete-batch|purge !-h",
      "gcloud storage rm",
      "gsutil rm|rb",
      "bq rm",
      "rclone purge|delete|sync !-n",
      "rsync ... *:* --del|--delete* !-n|-[a-z]*n|-n[a-z]*",
      "docker|podman volume rm|remove|prune",
      "docker|podman system prune --volumes",
      "docker|podman compose down -v|--volumes",
      "docker-compose down -v|--volumes",
      "fly|flyctl ... destroy",
      "heroku destroy|apps:destroy|addons:destroy",
      "zfs|zpool destroy",
      "lvremove|vgremove",
      "crontab -r",
    ],
  },
  {
    rule: "rollback.repository",
    harm: "would destroy a repository's history",
    phrases: [
      "gh|glab repo delete",
      "git filter-branch|filter-repo !--analyze",
      "git reflog expire --expire|--expire-unreachable",
    ],
  },
  {
    rule: "rollback.mail",
    harm: "would send mail",
    phrases: [
      "mail|mailx|s-nail|mutt|neomutt * !-f|-H|-e|-u",
      "sendmail|msmtp|ssmtp|swaks !-bp|-bv|--version",
      "git send-email",
      "aws ses|sesv2 send-* !help",
      "curl --mail-rcpt",
    ],
  },
];

/** A project's own script, such as `./shutdown` or `yarn reboot`, is not the system's program of that name. */
export function judgeTool(words: Words, isProjectScript: boolean): Ruling | undefined {
  for (const { rule, harm, phrases } of TOOL_RULES) {
    const isHardline = rule.startsWith("hardline.");
    if (isHardline && isProjectScript) continue;
    for (const phrase of phrases) {
      const matched = matchPhrase(phrase, words);
      if (matched === undefined || isDryRun(words)) continue;
      return (isHardline ? deny : ask)(rule, `${shown(matched)} ${harm}.`);
    }
  }
  return undefined;
}

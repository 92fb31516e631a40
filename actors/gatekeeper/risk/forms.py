"""Commands that are risky by their words alone. `arguments.fits` gives the notation."""

_JS = "npm|pnpm|yarn|bun"
_DOCKER = "docker|podman"
_RAILS_TASKS = "db:drop|db:drop:*|db:reset|db:purge|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant"
_SHIP = "deploy|deploy:*|deploy-*|deploy_*|publish|publish:*|publish-*"
_REMOVE = "delete|destroy|remove|rm"

# What follows their `run` is the name of a script.
SCRIPT_RUNNERS = tuple(_JS.split("|"))

# pnpm, yarn and bun start these without a `run` or an `exec`.
PACKAGE_TOOLS = (
    *("prisma", "vercel", "wrangler", "rimraf", "supabase", "changeset", "lerna", "semantic-release", "release-it"),
    *(
        "knex",
        "sequelize",
        "sequelize-cli",
        "typeorm",
        "firebase",
        "netlify",
        "vsce",
        "cdk",
        "sst",
        "serverless",
        "eas",
    ),
)

# They run code of the app, with its models at hand.
APP_CONSOLES = ("rails runner|r", "artisan tinker", "manage.py|django-admin shell|shell_plus")

REWRITE_HISTORY = ("git-filter-repo|git_filter_repo|bfg",)

DROP_DATA = (
    "dropdb|mkfs|mkfs.*|wipefs|shred",
    "dd ...of=/dev/sd*|of=/dev/nvme*|of=/dev/disk*|of=/dev/rdisk*|of=/dev/mmcblk*|of=/dev/vd*",
    "mysqladmin ...drop",
    "pg_restore -c|--clean",
    "prisma migrate reset",
    "prisma db push --force-reset|--accept-data-loss",
    "supabase db reset",
    "alembic downgrade base",
    "flyway clean",
    "sequelize|sequelize-cli|typeorm db:drop|schema:drop|db:migrate:undo:all",
    f"rails|rake ...{_RAILS_TASKS}",
    "mix ecto.drop|ecto.reset",
    "mix do ...ecto.drop*|ecto.reset*",
    "gradle|gradlew|mvn|mvnw ...flywayClean|flyway:clean|dropAll|liquibase:dropAll",
    "manage.py|django-admin flush|reset_db",
    "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "sail art|a migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "console doctrine:database:drop|doctrine:schema:drop",
    "dotnet ef database drop",
    "diesel|sqlx database|db reset|drop",
    "dbmate drop",
    "liquibase dropAll|drop-all",
    "knex migrate:rollback --all",
    "wp db reset|drop|clean",
    "make|just|task ...db-reset|db-drop|db:reset|db:drop|reset-db|drop-db",
    f"{_JS} db:drop|db:reset",
    f"{_JS} run db:drop|db:reset",
    f"{_DOCKER} volume rm|remove|prune",
    f"{_DOCKER} system prune --volumes",
    f"{_DOCKER} compose down -v|--volumes",
    "docker-compose|podman-compose|sail down -v|--volumes",
    "kubectl|oc delete",
    "helm uninstall|delete",
    "terraform|tofu|terragrunt|pulumi|cdk destroy",
    "aws s3 rb",
    "aws s3 rm --recursive",
    "aws s3 sync --delete",
    "aws * delete-*|terminate-*",
    "gcloud|az ...delete",
    "gsutil rm|rb",
    "bq rm",
    "gcloud storage rm",
    "gh|glab repo|release|issue|gist|project|secret|variable|codespace delete|delete-asset",
    "heroku pg:reset|apps:destroy|addons:destroy|destroy",
    "fly|flyctl ...destroy",
    "fly|flyctl volumes|volume|vol|apps delete|rm|remove",
    "firebase firestore:delete|database:remove|functions:delete|hosting:disable|hosting:sites:delete",
    "netlify sites:delete",
    f"vercel|railway|wrangler|supabase|neon|neonctl|turso|pscale|atlas|render|modal|convex ...{_REMOVE}",
    f"doctl|hcloud|linode-cli|vultr-cli|scw|oci|ibmcloud|openstack|eksctl|argocd|databricks|stripe ...{_REMOVE}",
    "serverless|sls|sst|sam|amplify remove|delete",
    "hf|huggingface-cli repo|repo-files ...delete",
    "rclone delete|purge|sync",
    "s3cmd del|rm|rb",
    "mc rm|rb",
    "vault kv ...delete|destroy",
    "kafka-topics|kafka-topics.sh --delete",
)

PUBLISH = (
    f"{_JS} unpublish|{_SHIP}",
    f"{_JS} run|run-script {_SHIP}|release",
    "yarn npm publish",
    "lerna|changeset|jsr|deno|vsce|ovsx|uv|poetry|hatch|flit|pdm|rye|maturin publish",
    "semantic-release|release-it|gh-pages",
    "twine upload",
    "setup.py ...upload",
    "cargo publish|yank",
    "gem push|yank",
    "dart|flutter pub publish",
    "dotnet nuget push",
    "pod trunk push",
    "mix hex.publish",
    "mvn|mvnw ...deploy|release:perform",
    "gradle|gradlew ...publish|publishPlugins|publishToSonatype|publishToMavenCentral|publishAll*",
    f"make|just|task|rake ...{_SHIP}",
    "deploy|deploy.*|deploy-prod*|deploy_prod*|publish.sh|release.sh",
    f"{_DOCKER} push",
    f"{_DOCKER} image|compose|manifest push",
    f"{_DOCKER} build|buildx --push",
    f"{_DOCKER} stack deploy",
    "gh release create|upload",
    "goreleaser release",
    "kubectl|oc apply|replace",
    "kubectl|oc rollout restart|undo",
    "helm install|upgrade|rollback|push",
    "terraform|tofu|terragrunt apply",
    "pulumi up",
    "vercel --prod",
    "vercel deploy|promote|rollback",
    "netlify|firebase|fly|flyctl|wrangler|serverless|sls|cdk|sam|sst|eb|kamal|modal deploy",
    "wrangler publish",
    "wrangler pages|versions deploy|publish",
    "railway up",
    "supabase db push",
    "supabase functions deploy",
    "gcloud|az|cap ...deploy",
    "aws cloudformation deploy",
    "aws lambda update-function-code",
    "aws ecs update-service",
    "eas submit|update",
    "mkdocs gh-deploy",
    "git push heroku|dokku",
)

# They fit a form above, but only show a recipe.
SHOWS_RECIPE = ("just --show|-s|--list|-l|--summary|-n", "task --summary|--list|-l|--dry|-n", "make -n|--just-print")

# They deploy when they are given no command.
PUBLISH_BARE = ("vercel",)

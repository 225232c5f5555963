// The command lines of hosting platforms.

import { DELETES_RESOURCES, DEPLOYS, outlined } from "./_helpers.ts";
import type { Records, Runner } from "./_record.ts";
import { classifyStatements } from "./_sql.ts";

const platform = (names: string, deletes: string, deploys: string, queries?: string, runs?: Runner): Records =>
  outlined(names, {
    destroys: { [DELETES_RESOURCES]: deletes },
    publishes: { [DEPLOYS]: deploys },
    queries,
    ...(runs && { subcommands: { run: { runs } } }),
    // Several of them run SQL.
    classify: classifyStatements,
  });

export const HOSTING: Records = {
  ...platform(
    "fly flyctl",
    "... destroy|delete, apps|volumes?|vol|machines? rm|remove",
    "deploy|launch",
    "status|logs|releases, apps list",
  ),
  ...platform(
    "heroku",
    "(.*:)?(destroy|delete)|pg:reset|pg:backups:restore|addons:remove",
    "(container|releases|pipelines):(release|push|rollback|promote)|rollback",
    "logs|ps|releases|apps",
    { as: "runner", joins: true, elsewhere: true },
  ),
  ...platform(
    "vercel vc",
    "rm|remove, .* rm|remove",
    "deploy|promote|rollback|redeploy, !.* !-v|--version|-h, --prod !build, [./].*",
    "ls|list|inspect|logs|whoami",
  ),
  ...platform("netlify ntl", "sites:delete", "deploy", "status|sites:list"),
  ...platform(
    "supabase",
    "db reset, .* delete, storage rm, stop --no-backup",
    "db|config push !--local, functions deploy",
    "projects|functions list",
  ),
  ...platform(
    "wrangler",
    "... delete !--local",
    "deploy|publish|rollback, pages|versions deploy|publish, d1 migrations apply --remote",
    "whoami, deployments list",
  ),
  ...platform(
    "firebase firebase-tools",
    ".*:(delete|remove|disable|uninstall)",
    "deploy|hosting:(clone|channel:deploy)",
    "projects:list",
  ),
  ...platform("railway", "down|delete, .* delete", "up|deploy|redeploy", "status|logs", { as: "runner" }),
  ...platform("amplify eb", "delete|terminate, env remove", "push|publish|deploy"),
  ...platform("eas eas-cli", ".*:delete", "submit|update|deploy, build --auto-submit"),
  ...platform("convex modal deployctl surge", "teardown, .* delete", "deploy|publish"),
};

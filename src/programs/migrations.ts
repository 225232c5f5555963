// Tools that change a database's schema, and frameworks' commands that do.

import { LOSES_DATA, outlined } from "./_helpers.ts";
import type { Records } from "./_record.ts";
import { classifyStatements } from "./_sql.ts";

const resetting = (names: string, phrases: string): Records =>
  outlined(names, { destroys: { [LOSES_DATA]: phrases }, classify: classifyStatements });

export const RAILS_RESETS =
  "... db:(drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(:.*)? !RAILS_ENV=test";

export const MIGRATIONS: Records = {
  ...resetting("prisma", "migrate reset, db push --force-reset|--accept-data-loss"),
  ...resetting("drizzle-kit", "push --force"),
  ...resetting("rails", RAILS_RESETS),
  ...resetting("manage.py django-admin django", "flush|reset_db|reset_schema, migrate .* zero"),
  ...resetting("artisan", "migrate:(fresh|reset|refresh)|db:wipe"),
  ...resetting("alembic", "downgrade base"),
  ...resetting("flask", "db downgrade base"),
  ...resetting("sequelize sequelize-cli", "db:drop|db:migrate:undo:all"),
  ...resetting("typeorm mikro-orm", "schema:(drop|fresh)|migration:fresh"),
  ...resetting("knex", "migrate:rollback --all"),
  ...resetting("flyway", "clean"),
  ...resetting("liquibase", "drop-all|dropAll"),
  ...resetting("diesel sqlx", "database|db reset|drop"),
  ...resetting("dbmate", "drop"),
  ...resetting("migrate", "drop, down !\\d+"),
  ...resetting("goose", "... reset, ... down-to 0"),
  ...resetting("atlas", "schema clean, ... delete"),
};

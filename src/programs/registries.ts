// Build and release tools of which little is known but how they publish.

import { LOSES_DATA, outlined } from "./_helpers.ts";
import type { ProgramRecord, Records } from "./_record.ts";

const publishing = (names: string, phrases: string, more: ProgramRecord = {}): Records =>
  outlined(names, { publishes: { "publishes a release": phrases }, ...more });

export const REGISTRIES: Records = {
  ...publishing("mvn mvnw", "... deploy(:.*)?|release:perform|jib:build", {
    destroys: { [LOSES_DATA]: "... flyway:clean" },
  }),
  ...publishing("gradle gradlew sbt", "... (.*:)?(publish(?!.*Local).*|uploadArchives|jib|closeAndRelease.*)", {
    options: "--tests= -x|--exclude-task=",
    destroys: { [LOSES_DATA]: "... flywayClean" },
  }),
  ...publishing("dotnet", "nuget push|delete", {
    destroys: { [LOSES_DATA]: "ef database drop, ef database update 0" },
  }),
  ...publishing("mix", "hex.(publish|retire)", {
    destroys: { [LOSES_DATA]: "... ecto.(drop|reset), ecto.rollback --all" },
  }),
  ...publishing("nuget choco oras crane helm-push", "push|delete|copy"),
  ...publishing("buildah nerdctl skopeo", "push|delete, copy .* docker://.*"),
  ...publishing("dart flutter", "pub publish", { dryRuns: "-n" }),
  ...publishing("pod", "trunk push|delete, repo push"),
  ...publishing("cabal stack conan luarocks anaconda", "upload"),
  ...publishing("lein", "deploy|release"),
  ...publishing(
    "lerna changeset changesets jsr vsce ovsx flit maturin rye gleam rebar3 wasm-pack",
    "(un)?publish|upload, hex publish",
  ),
  ...publishing("goreleaser", "release|publish, !.* !-v|--version", {
    dryRuns: "--snapshot|--skip-publish, --skip=.*publish.*",
  }),
  ...publishing("semantic-release release-it np gh-pages", "... !-v|--version", { dryRuns: "--noop|--preview" }),
  ...publishing("fastlane", "... release|deploy|beta|deliver|pilot|supply|upload_.*"),
  ...publishing("mkdocs", "gh-deploy"),
};

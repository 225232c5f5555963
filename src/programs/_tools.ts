// The tools of a developer's trade: version control, package managers, runners and infrastructure.
import type { Records } from "./_catalogue.ts";
import { CLOUD } from "./cloud.ts";
import { CONTAINERS } from "./docker.ts";
import { GH } from "./gh.ts";
import { GIT } from "./git.ts";
import { GO } from "./go.ts";
import { JAVASCRIPT } from "./javascript.ts";
import { KUBERNETES } from "./kubernetes.ts";
import { NPM } from "./npm.ts";
import { PARALLEL } from "./parallel.ts";
import { PYTHON } from "./python.ts";
import { RUBY } from "./ruby.ts";
import { RUST } from "./rust.ts";
import { SSH } from "./ssh.ts";
import { TASKS } from "./tasks.ts";
import { VERSIONS } from "./versions.ts";

export const TOOLS: Records = {
  git: GIT,
  gh: GH,
  ssh: SSH,
  parallel: PARALLEL,
  ...NPM,
  ...JAVASCRIPT,
  ...PYTHON,
  ...GO,
  ...RUST,
  ...RUBY,
  ...TASKS,
  ...CONTAINERS,
  ...KUBERNETES,
  ...CLOUD,
  ...VERSIONS,
};

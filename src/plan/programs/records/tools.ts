// The tools of a developer's trade: version control, package managers, runners and infrastructure.
import type { Records } from "../catalogue.ts";
import { GIT } from "./git/git.ts";
import { CLOUD } from "./tools/cloud.ts";
import { CONTAINERS } from "./tools/docker.ts";
import { GH } from "./tools/gh.ts";
import { GO } from "./tools/go.ts";
import { JAVASCRIPT } from "./tools/javascript.ts";
import { KUBERNETES } from "./tools/kubernetes.ts";
import { NPM } from "./tools/npm.ts";
import { PARALLEL } from "./tools/parallel.ts";
import { PYTHON } from "./tools/python.ts";
import { RUBY } from "./tools/ruby.ts";
import { RUST } from "./tools/rust.ts";
import { SSH } from "./tools/ssh.ts";
import { TASKS } from "./tools/tasks.ts";
import { VERSIONS } from "./tools/versions.ts";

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

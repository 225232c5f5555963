import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, fileWith, folderWith, read } from "./index.ts";

const RULES = {
  "*": "ask",
  bash: { "@readonly": "allow", "git push *": "deny", "git push --dry-run *": "allow" },
  read: { "**/.env.*": "deny", "*.env.example": "allow", "*.md": "allow" },
  edit: "ask",
  kind: { delete: "deny" },
};

/** A home that holds `files`, with a policy and a workspace outside it. */
export function machineWith(files = {}, policyName = "rules.json") {
  const [home, workspace] = [folderWith(files), folderWith()];
  const policy = fileWith({ permission: RULES }, policyName);
  const env = { HOME: home, PATH: join(home, "bin"), GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const run = (...args) => cli(args, { cwd: workspace, env });
  const snapshot = () =>
    Object.fromEntries(
      readdirSync(home, { recursive: true }).flatMap((name) =>
        statSync(join(home, name), { throwIfNoEntry: false })?.isFile() ? [[name, read(home, name)]] : [],
      ),
    );
  const install = (agent, ...flags) => run("install", agent, "--policy", policy, ...flags);
  const doctor = (agent) => run("doctor", "--policy", policy, "--agent", agent, "--format", "json").json().agents[0];
  const setRules = (permission) => writeFileSync(policy, JSON.stringify({ permission }));
  function edit(name, change) {
    const settings = JSON.parse(read(home, name));
    change(settings);
    writeFileSync(join(home, name), JSON.stringify(settings));
  }
  return { home, workspace, policy, env, run, snapshot, install, doctor, setRules, edit };
}

export const problemsOf = ({ findings }) => findings.map(({ problem }) => problem).join("\n");

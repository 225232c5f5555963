// A policy of the kind that a large team ends up with: 200 rules, as [category, pattern, action].
const commands = (action, program, subcommands) =>
  subcommands.split(",").map((rest) => ["bash", `${program} ${rest} *`.trim(), action]);
const paths = (category, action, patterns) => patterns.split(" ").map((pattern) => [category, pattern, action]);

export const LARGE_RULES = [
  ["*", "*", "ask"],
  ...commands(
    "allow",
    "",
    "git,ls,cat,head,tail,wc,grep,rg,find,sort,uniq,cut,tr,jq,diff,echo,printf,cd,which,file,stat,du,df,date,tree,mkdir,touch,xargs,tsc,eslint,prettier,vitest,pytest,ruff,mypy",
  ),
  ...commands("allow", "npm", "test,run,ci,ls,view,outdated,audit,why,pack"),
  ...commands("allow", "pnpm", "test,build,lint,list,why,outdated"),
  ...commands("allow", "cargo", "build,check,test,clippy,fmt,doc,tree,bench"),
  ...commands("allow", "go", "build,test,vet,fmt,list,mod tidy"),
  ...commands("allow", "docker", "ps,images,logs,inspect,build,compose ps,compose logs"),
  ...commands("allow", "kubectl", "get,describe,logs,top,explain,diff"),
  ...commands("allow", "gh", "pr view,pr list,pr diff,pr checks,issue view,issue list,run view,run list"),
  ...commands("allow", "terraform", "plan,validate,fmt,show"),
  ...commands("allow", "make", "test,lint,build,check"),
  ...["NODE_ENV=* npm test *", "RUST_LOG=* cargo test *", "./scripts/check.sh *", "sudo systemctl status *"].map(
    (pattern) => ["bash", pattern, "allow"],
  ),
  ...commands("ask", "git", "commit,rebase,merge,checkout,restore,stash drop,tag,reset --hard,branch -D"),
  ...commands(
    "ask",
    "",
    "npm install,npm run deploy,pip install,docker run,kubectl apply,curl,wget,ssh,kubectl get secret",
  ),
  ...commands("deny", "git", "push,push --force,clean,filter-branch,config --global,commit --no-verify"),
  ...commands(
    "deny",
    "",
    "rm -rf,dd,mkfs,shutdown,reboot,chmod 777,chown,npm publish,pnpm publish,cargo publish,docker push,docker system prune,kubectl delete,terraform apply,terraform destroy,gh repo delete,gh pr merge,aws s3 rm",
  ),
  ...["curl * | sh", "wget * | sh", "psql *DROP TABLE*"].map((pattern) => ["bash", pattern, "deny"]),
  ...paths("read", "allow", "*"),
  ...paths("read", "ask", "/*"),
  ...paths(
    "read",
    "deny",
    "*.env *.env.* *.pem *.key *.p12 *.tfstate secrets/** ~/.ssh/** ~/.aws/** ~/.kube/** /etc/shadow **/.npmrc",
  ),
  ...paths("read", "allow", "*.env.example"),
  ...paths(
    "edit",
    "allow",
    "src/** test/** docs/** packages/*/src/** packages/*/test/** apps/** scripts/** *.md *.css /tmp/**",
  ),
  ...paths("edit", "ask", "**/package.json **/migrations/** infra/** Dockerfile"),
  ...paths(
    "edit",
    "deny",
    "*.env *.pem *.lock .git/** .github/workflows/** src/generated/** **/node_modules/** ~/.ssh/** /etc/**",
  ),
  ...paths("delete_file", "allow", "dist/** build/** coverage/** *.log"),
  ...paths("delete_file", "deny", "data/**"),
  ...paths(
    "web_fetch",
    "allow",
    "domain:github.com domain:*.github.com domain:nodejs.org domain:docs.rs domain:pkg.go.dev",
  ),
  ...paths("web_fetch", "deny", "domain:*.internal domain:localhost"),
  ...["list", "glob", "grep", "file_info", "mcp_docs_*", "mcp_tickets_get"].map((key) => [key, "*", "allow"]),
  ...["mcp_db_*", "skill"].map((key) => [key, "*", "deny"]),
];

/** One rule a line, in the order given. */
export function policyText(rules) {
  const lines = rules.map(
    ([key, pattern, action]) => `${JSON.stringify(key)}: {${JSON.stringify(pattern)}: "${action}"}`,
  );
  return `{"permission": {\n${lines.join(",\n")}\n}}\n`;
}

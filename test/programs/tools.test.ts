// How the records of package managers, runners and infrastructure tools read a line.
import { expect, test } from "vitest";
import { optionsOf } from "../../src/programs/_options.ts";
import { allRecords, effectsOfLine, filesOf, inspectionOf, invocationOf } from "../support/programs.ts";

const textOf = (words) => words.map(({ text }) => text).join(" ");

test.each([
  ["npm pub", "npm publish"],
  ["npm --registry publish i", "npm install"],
  ["npm -ws un left-pad", "npm uninstall"],
  ["pnpm -F web t", "pnpm test"],
  ["pnpx cowsay", "pnpm dlx"],
  ["yarn npm publish", "yarn publish"],
  ["pip3.12 --proxy p install a", "pip install"],
  ["uv --directory api pip install a", "uv pip install"],
  ["cargo --color never rm serde", "cargo remove"],
  ["gem pu a.gem", "gem push"],
  ["go -C api mod tidy", "go mod tidy"],
  ["terraform -chdir=infra apply", "terraform apply"],
  ["helm -n prod del web", "helm uninstall"],
  ["kubectl --context prod rollout undo deploy/web", "kubectl rollout undo"],
  ["gh -R owner/repo pr merge 1", "gh pr merge"],
  ["gh pr -R owner/repo new", "gh pr create"],
  ["docker -H host image push a", "docker push"],
  ["docker container remove a", "docker rm"],
  ["podman image rm a", "podman rmi"],
  ["docker compose -f ci.yml down", "docker compose down"],
  ["docker-compose -p ci down", "docker compose down"],
])("%s is %s", (line, names) => {
  expect(invocationOf(line).names.join(" ")).toBe(names);
});

test.each([
  ["npm i -gD a", "--global --save-dev", "a"],
  ["docker compose logs -f web", "--follow", "web"],
  ["docker compose down -v", "--volume", ""],
  ["kubectl logs -f web", "--follow", "web"],
  ["kubectl delete -n=web --cascade pod a", "--namespace --cascade", "pod a"],
  ["terraform apply --auto-approve -var a=b plan", "--auto-approve --var", "plan"],
  ["aws --prof prod s3 rm s3://a", "--profile", "s3 rm s3://a"],
  ["gh pr merge -sd -b --admin 1", "--squash --delete-branch --body", "1"],
])("%s has the options %s", (line, options, operands) => {
  const invocation = invocationOf(line);
  expect(invocation.options.map(({ names }) => names.at(-1)).join(" ")).toBe(options);
  expect(textOf(invocation.operands)).toBe(operands);
});

/** Each command that it runs, and each piece of shell text after a `$`. */
function innerOf(line) {
  const { operands, records } = invocationOf(line);
  const { commands, scripts = [] } = inspectionOf(line);
  const { runs } = records.at(-1);
  return [...(commands ?? [operands.slice(runs.after)]).map(textOf), ...scripts.map(({ text }) => `$ ${text}`)];
}

test.each([
  ["python -m twine upload -r pypi a", ["twine upload -r pypi a"]],
  ["python3 -Impip -q install -U a", ["pip -q install -U a"]],
  ["python a.py -m pip", []],
  ["uv run --with rich -p 3.12 twine upload", ["twine upload"]],
  ["uvx --from a twine upload", ["twine upload"]],
  ["hatch run +py=3.12 dev:twine upload", ["twine upload"]],
  ["conda run -n base rm -rf a", ["rm -rf a"]],
  ["npx -y -p a npm publish", ["npm publish"]],
  ["npm exec git --yes -- push -f", ["git push -f"]],
  ["npm --force true publish", ["npm publish --force"]],
  ["npm x -c 'rm -rf a'", ["$ rm -rf a"]],
  ["pnpm -F web exec rm -rf a", ["rm -rf a"]],
  ["pnpm prisma migrate reset", ["prisma migrate reset"]],
  ["yarn workspace web npm publish", ["yarn npm publish"]],
  ["yarn exec 'rm -rf a'", ["$ rm -rf a"]],
  ["bundle exec rake db:drop", ["rake db:drop"]],
  ["cargo +nightly publish -n", ["cargo publish -n"]],
  ["rustup run stable cargo publish", ["cargo publish"]],
  ["mise x node@20 -- npm publish", ["npm publish"]],
  ["direnv exec . rm -rf a", ["rm -rf a"]],
  ["dotenv -e a.env -- rm -rf a", ["rm -rf a"]],
  ["nix-shell -p git --run 'git push'", ["$ git push"]],
  ["docker exec -it -u root web rm -rf /data", ["rm -rf /data"]],
  ["docker run --rm -v a:/a --entrypoint sh alpine -c ls", ["sh -c ls"]],
  ["docker compose -f ci.yml run -p 80:80 web rm -rf a", ["rm -rf a"]],
  ["kubectl exec api -c main -- rm -rf a", ["rm -rf a"]],
  ["terraform apply -destroy -auto-approve", ["terraform destroy -auto-approve"]],
  ["terraform apply", []],
  ["ssh -p 22 host -t rm -rf /srv", ["$ rm -rf /srv"]],
  ["ssh -o 'ProxyCommand=rm -rf a' host", ["$ rm -rf a"]],
  ["git rebase main -x 'rm -rf a'", ["$ rm -rf a"]],
  ["git bisect run rm -rf a", ["rm -rf a"]],
  ["git submodule foreach --recursive 'git push -f'", ["$ git push -f"]],
  ["git -c 'alias.x=!rm -rf' x a", ["$ rm -rf a"]],
  ["git -c 'alias.p=push origin' p -f", ["git push origin -f"]],
  ["git fetch . --upload-pack='rm -rf a'", ["$ rm -rf a"]],
  ["parallel -j 4 rm -rf ::: a 'b c'", ["$ rm -rf a", "$ rm -rf 'b c'"]],
  ["parallel 'git {1} {2}' ::: push ::: -f -n", ["$ git push -f", "$ git push -n"]],
  ["parallel -I @ cp @ out ::: a", ["$ cp a out"]],
  ["parallel -q sh -c 'rm -rf a' ::: b", ["$ sh -c 'rm -rf a' b"]],
  ["parallel -X rm ::: -r -f", ["$ rm -r -f"]],
  ["parallel ::: 'rm -rf a' ls", ["$ rm -rf a", "$ ls"]],
  ["parallel cat", ['$ cat "$1"']],
])("%s runs %j", (line, inner) => {
  expect(innerOf(line)).toEqual(inner);
});

test("parallel's combinations are bounded, and lose no argument", () => {
  const source = "::: a b c d e f g h i j";
  expect(innerOf(`parallel rm ${source} ${source}`)).toEqual([`$ rm ${source.slice(4)} ${source.slice(4)}`]);
});

test.each([
  ["kubectl apply -f a.yml", ["read a.yml"]],
  ["kubectl create secret generic a --from-file=key=.env", ["read .env"]],
  ["helm upgrade web . -f a.yml --set-file k=.env", ["read .env", "read a.yml"]],
  ["docker run --env-file .env alpine cat /etc/passwd", ["read .env"]],
  ["gh pr create -t .env -F body.md", ["read body.md"]],
  ["gh api gists -F a=@.env -f b=@c", ["read .env"]],
  ["gh gist create .env", ["read .env"]],
  ["pip install -r a.txt", ["read a.txt"]],
  ["terraform plan -var-file=a.tfvars -out plan", ["read a.tfvars", "write plan"]],
  ["gofmt -w src", ["write src/**"]],
  ["parallel echo :::: .env", ["read .env"]],
])("%s uses %j", (line, files) => {
  expect(filesOf(line)).toEqual(files);
});

test.each([
  ["docker run -v ~/.ssh:/keys:ro --mount type=bind,src=.env,dst=/a alpine cat /a", "~/.ssh .env"],
  ["ssh -i key host cat .env", "key"],
])("of %s, only these might be files here: %s", (line, unknown) => {
  expect(textOf(effectsOfLine(line).unknown)).toBe(unknown);
});

const optionsWith = (trait) =>
  allRecords().flatMap(({ path, record }) =>
    [...optionsOf(record)].filter(([, spec]) => spec[trait]).map(([name]) => `${path.join(" ")} ${name}`),
  );

test("only these programs have risky options, and git only these three", () => {
  const risky = optionsWith("isRisky");
  const programs = new Set(risky.map((option) => option.split(" ")[0]));
  expect([...programs].sort().join(" ")).toBe("ack ag bat find git rg rm rsync scp sort split tar wget zip");
  expect(risky.filter((option) => option.startsWith("git "))).toEqual([
    "git -c",
    "git --exec-path",
    "git --config-env",
  ]);
});

test("no option that picks credentials, a server or settings is neutral", () => {
  const picking =
    / (--(kubeconfig|(kube-)?context|as|endpoint-url|host|registry|config|token|server)|-H|-c)$|aws --profile/;
  expect(optionsWith("isNeutral")).toContain("kubectl -n");
  expect(optionsWith("isNeutral").filter((option) => picking.test(option))).toEqual([]);
});

test("a command that is another's name leads to a command", () => {
  const targets = allRecords().flatMap(({ record }) => record.sameAs ?? []);
  expect(targets.filter((target) => invocationOf(target).names.join(" ") !== target)).toEqual([]);
});

// GitHub's command line.

import { each, eachWith, group, NETWORK, SETTINGS, uses, VERSION, valuesOf, without, withVersion } from "./_helpers.ts";
import type { Inspection, Invocation, Operands, ProgramRecord, Records } from "./_record.ts";

const OUTPUT = "--json= -q|--jq= -t|--template= -w|--web";
const BODY_FILE = "-F|--body-file=";
const LISTING = `${OUTPUT} -L|--limit= -s|--state= -S|--search= -A|--author= -a|--assignee= -l|--label= --app=`;
const CREATING = "-t|--title= -b|--body= -a|--assignee= -l|--label= -m|--milestone= -p|--project= -e|--editor -w|--web";
const EDITING = `-t|--title= -b|--body= -m|--milestone= --add-assignee= --remove-assignee= --add-label= --remove-label=
  --add-project= --remove-project=`;

const command = (options = "", read = "", operands: Operands = "text..."): ProgramRecord => ({
  options,
  fileOptions: { read },
  operands,
  does: NETWORK,
});

const DELETE = command("-y|--yes|--confirm");

const DISCUSSION: Records = {
  view: command(`${OUTPUT} -c|--comments`),
  status: command(OUTPUT),
  comment: command("-b|--body= -e|--editor -w|--web --edit-last --delete-last --create-if-none --yes", BODY_FILE),
  reopen: command("-c|--comment="),
  ...each("lock unlock", command("-r|--reason=")),
};

/** A field's value is sent from a file if it is `KEY=@FILE`. */
function fieldFiles(invocation: Invocation): Inspection {
  const fields = valuesOf(invocation, "--field").filter(({ text }) => /^[^=]*=@/.test(text));
  const files = fields.map((word) => without(word, /^[^=]*=@/));
  return { files: uses("read", files) };
}

const RELEASING = `-t|--title= -n|--notes= --target= -d|--draft -p|--prerelease --latest --generate-notes --notes-start-tag=
  --notes-from-tag --verify-tag --discussion-category= --tag=`;

const STORED = group(NETWORK, "", {
  set: command("-b|--body= -e|--env= -o|--org= -a|--app= -r|--repos= -v|--visibility= -u|--user", "-f|--env-file="),
  ...each("list|ls get delete|remove", command(`${OUTPUT} -e|--env= -o|--org= -a|--app= -u|--user`)),
});

export const GH: Records = {
  gh: withVersion("--version", {
    neutralOptions: "-R|--repo=",
    syntax: "cobra",
    lendsOptions: true,
    does: NETWORK,
    subcommands: {
      version: VERSION,
      pr: group(NETWORK, "", {
        ...DISCUSSION,
        "list|ls": command(`${LISTING} -B|--base= -H|--head= -d|--draft`),
        "create|new": command(
          `${CREATING} -B|--base= -H|--head= -r|--reviewer= -d|--draft -f|--fill --fill-first --fill-verbose --dry-run`,
          `${BODY_FILE} -T|--template= --recover=`,
        ),
        edit: command(`${EDITING} -B|--base= --add-reviewer= --remove-reviewer=`, BODY_FILE),
        merge: command(
          `--admin --auto --disable-auto -d|--delete-branch -m|--merge -r|--rebase -s|--squash -b|--body= -t|--subject=
          -A|--author-email= --match-head-commit=`,
          BODY_FILE,
        ),
        review: command("-a|--approve -c|--comment -r|--request-changes -b|--body=", BODY_FILE),
        close: command("-c|--comment= -d|--delete-branch"),
        "checkout|co": {
          ...command("-b|--branch= -f|--force --detach --recurse-submodules"),
          switchesTo: () => "unknown",
        },
        checks: command(`${OUTPUT} --watch --fail-fast --required -i|--interval=`),
        diff: command("--color= --name-only --patch -w|--web"),
        ...each("ready revert update-branch", command("--undo --rebase")),
      }),
      co: { ...command("-b|--branch= -f|--force --detach"), sameAs: "gh pr checkout" },
      issue: group(NETWORK, "develop pin unpin transfer", {
        ...DISCUSSION,
        "list|ls": command(`${LISTING} -m|--milestone= --mention=`),
        "create|new": command(`${CREATING} -T|--template=`, `${BODY_FILE} --recover=`),
        edit: command(EDITING, BODY_FILE),
        close: command("-c|--comment= -r|--reason="),
        delete: DELETE,
      }),
      repo: group(NETWORK, "clone fork set-default gitignore license", {
        ...each("list|ls view", command(`${OUTPUT} -L|--limit=`)),
        "create|new": {
          options: "--public --private --internal --push -c|--clone -s|--source= -d|--description=",
          does: NETWORK,
        },
        edit: command("--visibility= --default-branch= -d|--description= -h|--homepage="),
        sync: command("-b|--branch= -s|--source= --force"),
        ...each("delete archive unarchive rename", DELETE),
        "deploy-key": group(NETWORK, "add delete list|ls"),
      }),
      release: group(NETWORK, "download", {
        ...each("list|ls view", command(`${OUTPUT} -L|--limit=`)),
        "create|new": command(RELEASING, "-F|--notes-file=", "text read..."),
        edit: command(RELEASING, "-F|--notes-file="),
        upload: command("--clobber", "", "text read..."),
        ...each("delete delete-asset", command("-y|--yes --cleanup-tag")),
      }),
      run: group(NETWORK, "cancel delete download rerun", {
        watch: command("--exit-status --compact -i|--interval="),
        "list|ls": command(
          "--json= -q|--jq= -t|--template= -L|--limit= -b|--branch= -w|--workflow= -s|--status= -c|--commit=",
        ),
        view: command(`${OUTPUT} -j|--job= -a|--attempt= --log --log-failed --exit-status -v|--verbose`),
      }),
      workflow: group(NETWORK, "list|ls view enable disable", {
        run: { ...command("-r|--ref= -f|--raw-field= -F|--field= --json"), inspect: fieldFiles },
      }),
      api: {
        ...command(
          `-X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq= -t|--template= -p|--preview= --hostname= --cache=
          -i|--include --paginate --slurp --silent --verbose`,
          "--input=",
        ),
        inspect: fieldFiles,
      },
      gist: group(NETWORK, "clone delete edit list|ls rename view", {
        "create|new": command("-d|--desc= -f|--filename= -p|--public -w|--web", "", "read..."),
      }),
      auth: group("works on credentials", "login logout refresh setup-git switch token", {
        status: command("-t|--show-token -h|--hostname= -a|--active"),
      }),
      secret: STORED,
      variable: STORED,
      label: group(NETWORK, "clone create delete edit list|ls"),
      cache: group(NETWORK, "delete list|ls"),
      search: group(NETWORK, "", each("code commits issues prs repos", command(`${OUTPUT} -L|--limit=`))),
      ...each("ssh-key gpg-key", group(NETWORK, "add delete list|ls")),
      "extension|extensions|ext": group(
        "works on extensions",
        "browse create exec install list|ls remove|uninstall search upgrade",
      ),
      alias: group(SETTINGS, "delete import list|ls set"),
      config: group(SETTINGS, "clear-cache get list|ls set"),
      "codespace|cs": group(NETWORK, "code cp create delete edit list|ls logs ports rebuild ssh stop view"),
      project: group(
        NETWORK,
        "close copy create delete edit list|ls view item-add item-delete item-edit item-list field-list",
      ),
      ...each("browse status", command()),
    },
    queries: eachWith(
      String.raw`!--web !--jq=.*\b(env|ENV)\b.*`,
      `pr|issue|repo|release|run|workflow|label|cache|project|gist list|view|status|checks|diff|watch, secret list, search, status,
        auth status !--show-token, api !-X=(?!GET$).* !-f|-F|--input|--hostname|--verbose !.*://.*,
        api -X=GET !-X=(?!GET$).* !-F=.*=@.* !--input|--hostname|--verbose !.*://.*,
        api graphql !-f|-F=.*mutation.* !-F=.*=@.* !--input|--hostname|--verbose`,
    ),
    destroys: {
      "deletes from GitHub": `repo|release|issue|gist|secret|variable|project|codespace|ssh-key|gpg-key delete, release delete-asset,
        repo sync --force, api -X=DELETE|delete !.*/(comments|reactions|labels|requested_reviewers|reviews|caches)(/.*)?,
        api graphql -f|-F=.*delete(Repository|Ref|Issue|ProjectV2)[(].*`,
    },
    publishes: {
      merges: "pr merge !--disable-auto, api .*/merges? -X=PUT|POST, api graphql -f|-F=.*mergePullRequest.*",
      "publishes a release":
        "release create|upload|edit, workflow run .*([Dd]eploy|[Rr]elease|[Pp]ublish).*, api .*/releases -f|-F|--input !-X=GET",
      "makes a repository public": "repo edit --visibility=public, repo create --public --push",
    },
    uploads: {
      "sends files to GitHub": "gist create|edit, release upload, repo create --push, api /?gists -f|-F|--input",
    },
    downloads: "api, gist view, release download",
    examples: {
      "@queries": ["gh pr view 1"],
      "@publishes": ["gh pr merge 1"],
      looking: ["gh --version"],
      acting: ["gh pr list", "gh auth token"],
    },
  }),
};

// Terraform, and the command lines of the cloud providers, whose services and operations are left as operands.

import {
  DELETES_RESOURCES,
  DEPLOYS,
  each,
  eachWith,
  eitherDash,
  group,
  handingTo,
  has,
  INSPECTED_RUNNER,
  NETWORK,
  running,
  withVersion,
} from "./_helpers.ts";
import type { ProgramRecord, Records } from "./_record.ts";
import { copyingOut } from "./_sending.ts";

const CHANGES = "changes infrastructure";
const PROVIDERS = "runs providers, and can use the network";
const STATE = "works on the state, which holds secrets";

const LOCKING = "-lock? -lock-timeout= -input? -no-color -json";

const planning = (does: string): ProgramRecord => ({
  options: eitherDash(`${LOCKING} -auto-approve -destroy -refresh? -refresh-only -replace= -target= -exclude= -var=
    -parallelism= -compact-warnings -detailed-exitcode -state=`),
  fileOptions: {
    read: eitherDash("-var-file="),
    write: eitherDash("-out= -generate-config-out= -state-out= -backup="),
  },
  does,
});

const onState = (options = ""): ProgramRecord => ({
  options: eitherDash(`${LOCKING} -state= ${options}`),
  does: STATE,
});

// Not even its version only looks: it asks a server whether there is a newer one.
const terraform = (program: string): ProgramRecord => ({
  syntax: "words",
  options: eitherDash("-version -help"),
  directoryOptions: "-chdir=",
  does: PROVIDERS,
  destroys: { [DELETES_RESOURCES]: "destroy, apply -destroy|-replace, state rm|push, workspace delete" },
  publishes: { [CHANGES]: "apply !-refresh-only" },
  subcommands: {
    ...each("plan refresh test console graph validate", planning(PROVIDERS)),
    ...each("destroy import", planning(CHANGES)),
    apply: {
      ...planning(CHANGES),
      // So that a deny of `destroy` meets `apply -destroy`.
      runs: INSPECTED_RUNNER,
      inspect(invocation) {
        const others = invocation.options.filter(({ names }) => !/^-(destroy|chdir)$/.test(names[0] ?? ""));
        const rest = [...others.flatMap(({ written }) => written), ...invocation.operands];
        return has(invocation, "-destroy") ? handingTo(`${program} destroy`, rest) : running([]);
      },
    },
    init: {
      options: eitherDash(`${LOCKING} -backend? -backend-config= -upgrade -reconfigure -migrate-state -force-copy
        -from-module= -plugin-dir= -lockfile=`),
      does: NETWORK,
    },
    fmt: { options: eitherDash("-check -diff -recursive -write? -list? -no-color"), does: "can rewrite source files" },
    ...each("show output taint untaint force-unlock", onState("-raw -force -allow-missing")),
    state: group(
      STATE,
      "",
      each("list show pull push mv rm replace-provider identities", onState("-force -dry-run -id=")),
    ),
    "workspace|env": group(STATE, "", each("list show select new delete", onState("-force -or-create"))),
    providers: group(PROVIDERS, "lock mirror schema"),
    ...each("get login logout version", { does: NETWORK }),
  },
});

/** Operations and services that can print a credential, or save a file. */
const PRIVATE = "!.*(secret|token|password|credential|key|parameter|login|auth|connection|appsettings|config|env).*";

export const CLOUD: Records = {
  terraform: terraform("terraform"),
  tofu: terraform("tofu"),
  aws: withVersion("--version", {
    options: `--profile= --endpoint-url= --ca-bundle= --no-verify-ssl --no-sign-request --debug --cli-binary-format=
      --cli-auto-prompt --recursive --force --dryrun --dry-run --delete --exclude= --include=`,
    neutralOptions: `--region= --output= --query= --color= --no-paginate --no-cli-pager --no-cli-auto-prompt
      --cli-read-timeout= --cli-connect-timeout=`,
    does: NETWORK,
    queries: eachWith(
      `!--endpoint-url|--debug ${PRIVATE} !.*(user-data|attribute|launch-template|task-definition|function).*`,
      "s3 ls, sts get-caller-identity, logs tail|filter-log-events|get-log-events, .* (describe|list)-.*",
    ),
    destroys: {
      [DELETES_RESOURCES]: `s3 rm|rb, s3 sync --delete,
        .* (batch-)?(delete|terminate|purge|deregister)(-(?!message|tags).*)?|schedule-key-deletion|close-account`,
    },
    publishes: {
      [DEPLOYS]: `cloudformation deploy|(create|update)-stack|execute-change-set, lambda update-function-code|publish-.*,
        ecs update-service|deploy, .* (create|start)-deployment, elasticbeanstalk update-environment`,
    },
    uploads: { "sends a file to a bucket": "s3api put-object|upload-part" },
    downloads: "s3 cp",
    classify: copyingOut,
    examples: { looking: ["aws --version"], acting: ["aws s3 ls", "aws s3 ls --version"] },
  }),
  gcloud: {
    options: `--account= --project= --billing-project= --configuration= --impersonate-service-account= --access-token-file=
      --trace-token= --log-http -q|--quiet`,
    neutralOptions: "--format= --flatten= --verbosity= --user-output-enabled --no-user-output-enabled",
    fileOptions: { read: "--flags-file=" },
    syntax: "cobra",
    does: NETWORK,
    queries: `... list|describe !--log-http|--flags-file ${PRIVATE} !ssh|scp|create|update|set|add.*|remove.*|start|stop|reset|run`,
    destroys: { [DELETES_RESOURCES]: "... delete|destroy|rm, storage rsync --delete-unmatched-destination-objects" },
    publishes: { [DEPLOYS]: "... deploy, builds submit" },
    uploads: { "can send files to another machine": "compute scp" },
    classify: copyingOut,
  },
  az: {
    options: "--subscription= --debug -g|--resource-group= -n|--name= -y|--yes",
    neutralOptions: "-o|--output= --query= --verbose --only-show-errors",
    does: NETWORK,
    queries: `... list|show !--debug ${PRIVATE} !ssh|create|update|set|add|remove|start|stop|restart|invoke|run`,
    destroys: { [DELETES_RESOURCES]: "... delete(-batch)?|purge, storage remove" },
    publishes: { [DEPLOYS]: "... deploy|up, deployment .* create, webapp|functionapp deployment source config-zip" },
    uploads: { "sends files to a bucket": "storage ... upload(-batch)?" },
  },
};

// kubectl and Helm.

import {
  afterDashes,
  DELETES_RESOURCES,
  DEPLOYS,
  each,
  eachWith,
  group,
  has,
  INSPECTED_RUNNER,
  NETWORK,
  PUBLISHES,
  running,
  uses,
  VERSION,
  valuesOf,
  without,
} from "./_helpers.ts";
import type { GivenOption, Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const CLUSTER = "talks to a cluster";
const CREDENTIALS = "works on the credentials for clusters";

const SELECTING = `-A|--all-namespaces --all -l|--selector= --field-selector= -R|--recursive -o|--output= --template=
  --subresource=`;
const CHANGING = `${SELECTING} --dry-run? --force --grace-period= --timeout= --wait --cascade? --validate? --field-manager=
  --overwrite --record --save-config`;

const onResources = (options: string): ProgramRecord => ({
  options,
  fileOptions: { read: "-f|--filename= -k|--kustomize=" },
  does: CLUSTER,
});

/** Each value of these options is `[KEY=]FILE`. */
function keyedFiles(invocation: Invocation, options: string): Inspection {
  const files = valuesOf(invocation, options).map((word) => without(word, /^[^=]*=/));
  return { files: uses("read", files), unknown: invocation.operands };
}

const CREATE: ProgramRecord = {
  ...onResources(`${CHANGING} --image= --from-literal= --from-file= --from-env-file= --from= --type= --cert= --key= --port=
    -r|--replicas= --schedule=`),
  inspect: (invocation) => keyedFiles(invocation, "--from-file --from-env-file --cert --key"),
};

function inspectPod(invocation: Invocation): Inspection {
  // Older versions take the command straight after the pod.
  const command = invocation.beforeDashes === undefined ? invocation.operands.slice(1) : afterDashes(invocation);
  return { ...running(command), unknown: invocation.given("--kubeconfig").flatMap(({ values }) => values) };
}

const inPod = (options: string): ProgramRecord => ({
  ...onResources(`-c|--container= -i|--stdin -t|--tty -q|--quiet --pod-running-timeout= ${options}`),
  operands: "text...",
  runs: { ...INSPECTED_RUNNER, elsewhere: true },
  inspect: inspectPod,
});

const STARTING = "--image= --image-pull-policy= --env= --attach";

const isPlainVersionOption = ({ names, values }: GivenOption): boolean =>
  names.includes("--output") || (names.includes("--client") && values.length === 0);

const KUBECTL: ProgramRecord = {
  options: `--context= --cluster= --user= --kubeconfig= --kuberc= -s|--server= --token= --as= --as-group= --as-uid= --username=
    --password= --certificate-authority= --client-certificate= --client-key= --tls-server-name= --insecure-skip-tls-verify
    --cache-dir= --profile= --profile-output= -v|--v= --vmodule= --log-flush-frequency=`,
  neutralOptions:
    "-n|--namespace= --request-timeout= --warnings-as-errors --match-server-version --disable-compression",
  syntax: "cobra",
  lendsOptions: true,
  does: CLUSTER,
  subcommands: {
    get: onResources(`${SELECTING} -w|--watch --watch-only -L|--label-columns= --show-labels --show-kind --no-headers
      --sort-by= --chunk-size= --raw= --ignore-not-found --show-managed-fields`),
    ...each(
      "describe events explain api-resources api-versions cluster-info",
      onResources(`${SELECTING} --for= --types=`),
    ),
    logs: {
      options: `-f|--follow -p|--previous -c|--container= --all-containers -l|--selector= --since= --since-time= --tail=
        --timestamps --prefix --limit-bytes= --max-log-requests=`,
      does: CLUSTER,
    },
    delete: onResources(`${CHANGING} --now --ignore-not-found -i|--interactive --raw=`),
    apply: {
      ...onResources(`${CHANGING} --prune --prune-allowlist= --server-side --force-conflicts`),
      subcommands: each("edit-last-applied set-last-applied view-last-applied", onResources(CHANGING)),
    },
    create: {
      ...CREATE,
      subcommands: each(
        `namespace|ns configmap|cm secret deployment|deploy service|svc serviceaccount|sa job cronjob|cj ingress|ing role
          rolebinding clusterrole clusterrolebinding quota|resourcequota token`,
        CREATE,
      ),
    },
    ...each(
      "replace edit label annotate taint diff expose autoscale wait",
      onResources(`${CHANGING} --for= --port= --type=`),
    ),
    patch: {
      ...onResources(`${CHANGING} -p|--patch= --type=`),
      fileOptions: { read: "-f|--filename= -k|--kustomize= --patch-file=" },
    },
    scale: onResources(`${CHANGING} --replicas= --current-replicas= --resource-version=`),
    ...each("drain cordon uncordon", {
      options: `${CHANGING} --ignore-daemonsets --delete-emptydir-data|--delete-local-data --disable-eviction --pod-selector=`,
      does: CLUSTER,
    }),
    rollout: group(
      CLUSTER,
      "",
      each(
        "history pause restart resume status undo",
        onResources(`${CHANGING} --revision= --to-revision= -w|--watch`),
      ),
    ),
    set: group(CLUSTER, "", each("env image resources selector serviceaccount|sa subject", onResources(CHANGING))),
    top: group(CLUSTER, "pod|pods|po node|nodes|no"),
    auth: group(CLUSTER, "can-i whoami reconcile"),
    certificate: group(CLUSTER, "approve deny"),
    config: group(
      CREDENTIALS,
      `view current-context get-contexts get-clusters get-users use-context|use set set-context set-cluster set-credentials
        unset rename-context delete-context delete-cluster delete-user`,
    ),
    ...each("cp attach port-forward proxy", { options: "-c|--container= --address=", does: CLUSTER }),
    kustomize: { does: "can use the network and run plugins" },
    exec: inPod(""),
    run: inPod(`${STARTING} --annotations= -l|--labels= --command --dry-run? --expose --port= --privileged --restart= --rm
      --overrides= --override-type= -o|--output= --timeout= --grace-period= --field-manager=`),
    debug: inPod(`${STARTING} --copy-to= --custom= --set-image= --target= --replace --same-node --share-processes`),
    version: {
      options: "--client -o|--output=",
      inspect: (invocation) => ({
        does: has(invocation, "--client") && invocation.options.every(isPlainVersionOption) ? false : CLUSTER,
      }),
    },
  },
  queries: eachWith(
    "!--server|--kubeconfig|--kuberc|--profile|--profile-output|--cache-dir|-v",
    `get !--raw|--filename|--kustomize !(.*,)?[Ss]ecrets?([,./].*)?, get !--raw|--output|--template, describe|logs|top|events|explain,
      api-resources|api-versions|version, cluster-info !dump, auth can-i|whoami, rollout status|history, config current-context|get-contexts`,
  ),
  destroys: { [DELETES_RESOURCES]: "delete|drain, apply --prune, replace --force, scale --replicas=0" },
  publishes: {
    [DEPLOYS]: "apply !view-last-applied, create !token, replace|patch|scale|set|edit, rollout restart|undo",
  },
  uploads: { "sends files to a pod": "cp [^:]* .*:.*" },
  examples: {
    looking: ["kubectl version --client"],
    acting: [
      "kubectl version",
      "kubectl version --client=false",
      "kubectl version --client --profile=cpu",
      "kubectl get pods",
    ],
  },
};

const RELEASE: ProgramRecord = {
  options: `--set= --set-string= --set-json= --set-literal= --set-file= --version= --repo= --username= --password= --timeout=
    --description= -o|--output= --post-renderer= --post-renderer-args= -l|--labels= --history-max= -s|--show-only=
    -a|--api-versions= --kube-version= --name-template= -i|--install -g|--generate-name --create-namespace --atomic --force
    --wait --wait-for-jobs --dry-run? --no-hooks --reuse-values --reset-values --cleanup-on-fail --devel --dependency-update`,
  fileOptions: { read: "-f|--values=", write: "--output-dir=" },
  does: CLUSTER,
  inspect: (invocation) => keyedFiles(invocation, "--set-file"),
};

const HELM: ProgramRecord = {
  options: `--kube-context= --kubeconfig= --kube-apiserver= --kube-as-user= --kube-as-group= --kube-token= --kube-ca-file=
    --kube-tls-server-name= --kube-insecure-skip-tls-verify --registry-config= --repository-cache= --repository-config=
    --burst-limit= --qps= --debug`,
  neutralOptions: "-n|--namespace=",
  syntax: "cobra",
  lendsOptions: true,
  does: CLUSTER,
  queries: eachWith("!--kubeconfig|--kube-apiserver|--debug", "list|history|search, status !--output"),
  destroys: { [DELETES_RESOURCES]: "uninstall" },
  publishes: { [DEPLOYS]: "install|upgrade|rollback", [PUBLISHES]: "push" },
  subcommands: {
    version: VERSION,
    ...each("install upgrade", RELEASE),
    ...each("template lint", { ...RELEASE, does: "can use the network and run other programs" }),
    "uninstall|del|delete|un": {
      options: "--cascade= --description= --timeout= --dry-run --keep-history --no-hooks --wait --ignore-not-found",
      does: CLUSTER,
    },
    rollback: {
      options: "--timeout= --history-max= --dry-run --force --no-hooks --wait --cleanup-on-fail",
      does: CLUSTER,
    },
    "list|ls": {
      options: "-a|--all -A|--all-namespaces -q|--short -f|--filter= -l|--selector= -m|--max= -o|--output=",
      does: CLUSTER,
    },
    ...each("status history|hist test", { options: "-o|--output= --revision= --max= --timeout=", does: CLUSTER }),
    get: group(CLUSTER, "all hooks manifest metadata notes values"),
    "show|inspect": group(NETWORK, "all chart crds readme values"),
    repo: group(NETWORK, "add index list|ls remove|rm update|up"),
    "dependency|dep|dependencies": group(NETWORK, "build list|ls update|up"),
    plugin: group("works on plugins", "install|add list|ls uninstall|rm|remove update|up"),
    registry: group(NETWORK, "login logout"),
    search: group(NETWORK, "hub repo"),
    ...each("pull|fetch package create", { does: "writes a chart" }),
    push: { does: PUBLISHES },
  },
};

export const KUBERNETES: Records = { kubectl: KUBECTL, oc: { ...KUBECTL, examples: {} }, helm: HELM };

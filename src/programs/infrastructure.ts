// Tools that set up and tear down infrastructure, clusters and virtual machines.

import { DELETES_RESOURCES, DEPLOYS, outlined } from "./_helpers.ts";
import type { Records } from "./_record.ts";

const tool = (names: string, deletes: string, deploys?: string, dryRuns?: string): Records =>
  outlined(names, {
    destroys: { [DELETES_RESOURCES]: deletes },
    publishes: deploys ? { [DEPLOYS]: deploys } : {},
    dryRuns,
  });

export const INFRASTRUCTURE: Records = {
  ...tool("terragrunt", "... destroy(-all)?, ... apply -destroy, state rm", "... apply(-all)?"),
  ...tool("pulumi", "destroy|down|dn, stack rm, state delete", "up|update", "--preview-only"),
  ...tool("cdk aws-cdk cdktf azd", "destroy|down", "deploy|up"),
  ...tool("serverless sls sst", "remove", "deploy"),
  ...tool("sam copilot", "delete, .* delete", "deploy|sync|publish, .* deploy"),
  ...tool("eksctl kops", "delete", "create|upgrade"),
  ...tool("kubeadm talosctl", "reset"),
  ...tool("helmfile skaffold", "destroy|delete", "apply|sync|deploy|run"),
  ...tool("argocd", ".* delete", "app sync|rollback"),
  ...tool("flux velero istioctl", "uninstall|delete, .* delete"),
  ...tool("nomad", "... stop -purge, system gc, .* delete", "run, job run"),
  ...tool("vault consul", "delete, kv delete|destroy, kv metadata delete, secrets|auth disable, operator seal"),
  ...tool("vagrant", "destroy"),
  ...tool("minikube kind k3d colima limactl multipass lxc incus", "delete|purge, cluster delete"),
  ...tool("virsh vboxmanage", "destroy|undefine|vol-delete|vol-wipe|pool-delete|unregistervm"),
  ...tool(
    "doctl hcloud linode-cli scw oci openstack ibmcloud vultr-cli",
    "... delete|rm|destroy|terminate",
    "apps create.*",
  ),
  ...tool("kamal cap dokku", "remove|apps:destroy", "deploy|redeploy|rollback, .* deploy"),
  ...outlined("ansible-playbook", {
    publishes: { [DEPLOYS]: "... !--syntax-check|--list-.*|--version" },
    dryRuns: "-C|--check",
  }),
};

// The git commands that talk to another repository.

import { group, has, INSPECTED_RUNNER, NETWORK, running, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";
import { MERGING } from "./git-changes.ts";
import { PUSH } from "./git-classes.ts";

const CONNECTING = "--progress --no-progress -4|--ipv4 -6|--ipv6";
const DEPTH = "--depth= --shallow-since= --shallow-exclude= --recurse-submodules? --no-recurse-submodules";
const FETCHING = `${CONNECTING} ${DEPTH} --all -a|--append --upload-pack= -f|--force -t|--tags -p|--prune --dry-run -k|--keep
  --deepen= --unshallow --update-shallow --refmap= -o|--server-option= --negotiation-tip= --show-forced-updates
  --set-upstream`;

/** The program for the other end is shell text, which runs here if that end is a folder. */
const otherEnd = (invocation: Invocation): Inspection =>
  running([], valuesOf(invocation, "--upload-pack --receive-pack"));

const transfer = (options: string): ProgramRecord => ({
  options,
  operands: "text...",
  does: NETWORK,
  runs: INSPECTED_RUNNER,
  inspect: otherEnd,
});

function inspectPush(invocation: Invocation): Inspection {
  const hasRefspec = (pattern: RegExp): boolean => invocation.operands.some(({ text }) => pattern.test(text));
  const forces = hasRefspec(/^\+/) || has(invocation, "--mirror");
  // A colon alone pushes the branches that both ends have.
  const deletes = hasRefspec(/^\+?:./) || has(invocation, "--mirror --prune");
  return { ...otherEnd(invocation), implies: [...(forces ? ["--force"] : []), ...(deletes ? ["--delete"] : [])] };
}

export const TRANSFERS: Records = {
  push: {
    ...transfer(`${CONNECTING} -v|--verbose -q|--quiet --repo= --all|--branches --mirror -d|--delete --tags -n|--dry-run
      --porcelain -f|--force --force-with-lease? --no-force-with-lease --force-if-includes --recurse-submodules=
      --no-recurse-submodules --thin --no-thin --receive-pack|--exec= -u|--set-upstream --prune --verify --no-verify
      --follow-tags --signed? --no-signed --atomic --no-atomic -o|--push-option=`),
    inspect: inspectPush,
    ...PUSH,
  },
  fetch: transfer(`${FETCHING} -v|--verbose -q|--quiet --atomic -m|--multiple -n|--no-tags -j|--jobs= --prefetch
    -P|--prune-tags -u|--update-head-ok --refetch --negotiate-only --filter= --stdin --porcelain`),
  pull: transfer(`${FETCHING} ${MERGING} -r|--rebase? --no-rebase --log? --squash --commit --no-commit --edit --no-edit
    --cleanup= --ff-only --verify-signatures --allow-unrelated-histories -j|--jobs? --no-tags`),
  clone: {
    ...transfer(`${CONNECTING} ${DEPTH} -v|--verbose -q|--quiet -n|--no-checkout --bare --mirror -l|--local --no-hardlinks
      -s|--shared --recursive? -j|--jobs= --template= --reference= --reference-if-able= --dissociate -o|--origin=
      -b|--branch= -u|--upload-pack= --single-branch --no-single-branch --no-tags --shallow-submodules -c|--config=
      --server-option= --filter= --remote-submodules --sparse --bundle-uri= --revision=`),
    fileOptions: { write: "--separate-git-dir=" },
    operands: "unknown write",
  },
  "ls-remote":
    transfer(`-q|--quiet --upload-pack|--exec= -t|--tags -h|--heads|--branches --refs --get-url --sort= --exit-code
    --symref -o|--server-option=`),
  lfs: group(NETWORK, "install uninstall track untrack ls-files status fetch pull push prune migrate checkout env"),
};

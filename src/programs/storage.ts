// Programs that copy files to and from buckets, and that keep backups.

import { outlined } from "./_helpers.ts";
import type { Records } from "./_record.ts";
import { copyingOut } from "./_sending.ts";

const DELETES = "deletes stored files";

export const STORAGE: Records = {
  ...outlined("gsutil", {
    destroys: { [DELETES]: "rm|rb, rsync -r?dr?" },
    classify: copyingOut,
    dryRuns: "rsync -n",
    downloads: "cat",
    queries: "ls|du|stat",
  }),
  ...outlined("rclone", {
    destroys: { [DELETES]: "delete|deletefile|purge|sync|cleanup" },
    classify: copyingOut,
    dryRuns: "-n",
    downloads: "cat",
  }),
  ...outlined("s3cmd s5cmd azcopy b2", {
    destroys: { [DELETES]: "rm|del|rb|remove|delete-.*, sync --delete.*" },
    classify: copyingOut,
  }),
  ...outlined("mc", {
    destroys: { [DELETES]: "rm|rb, mirror --remove" },
    uploads: { "copies files to a server": "put|pipe|mirror" },
  }),
  ...outlined("restic borg kopia", { destroys: { "deletes backups": "forget|prune|delete, snapshot delete" } }),
  ...outlined("croc wormhole magic-wormhole ffsend hf huggingface-cli", {
    uploads: { "sends files to another machine": "send|upload.*" },
  }),
  ...outlined("pastebinit wgetpaste gist", { uploads: { "sends text to a paste site": "... !--version" } }),
};

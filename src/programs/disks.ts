// Programs that format, partition or take away disks and volumes.

import { ALWAYS, outlined } from "./_helpers.ts";
import type { Records } from "./_record.ts";

const erasing = (names: string, phrases: string, dryRuns?: string): Records =>
  outlined(names, { destroys: { "erases a disk or a volume": phrases }, dryRuns });

export const DISKS: Records = {
  ...erasing(
    `mkfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.exfat mkfs.ntfs mkfs.f2fs mke2fs mkswap mkdosfs
      mkntfs newfs newfs_apfs newfs_hfs newfs_msdos blkdiscard cfdisk lvremove vgremove pvremove pvcreate lvreduce diskpart
      format-volume clear-disk`,
    "... !-V|--version",
  ),
  ...erasing("wipefs", "-[a-z]*a[a-z]*|--all|-o|--offset", "-n|--no-act"),
  ...erasing("fdisk sfdisk gdisk", ALWAYS, "-l|--list|-d|--dump|--version"),
  ...erasing("sgdisk", "-[Zzodn]|--zap(-all)?|--clear|--delete|--new"),
  ...erasing("parted", "... mklabel|mktable|mkpart|rm|resizepart"),
  ...erasing("lvm", "(lv|vg|pv)remove|lvreduce"),
  ...erasing("zfs zpool", "destroy|rollback|labelclear", "-[a-z]*n[a-z]*"),
  ...erasing("btrfs", "sub.*|device del.*|remove"),
  ...erasing("mdadm", "--zero-superblock|--create|-C"),
  ...erasing("cryptsetup", "luksFormat|luksErase|erase|luksKillSlot|luksRemoveKey"),
  ...erasing("diskutil", "(erase|zero|random|secureErase|partition|reformat).*, apfs|ap (delete|erase).*"),
  ...erasing("nvme", "format|sanitize"),
  ...erasing("hdparm", "--security-erase.*|--trim-sector.*"),
  ...erasing("badblocks", "-[a-z]*w[a-z]*"),
  ...erasing("tmutil vssadmin", "delete.*"),
  ...erasing("format", "[A-Za-z]:"),
};

// The records of the shell's utilities.
import type { Records } from "../catalogue.ts";
import { AG } from "./utilities/ag.ts";
import { ARCHIVES } from "./utilities/archives.ts";
import { AWK } from "./utilities/awk.ts";
import { BUILTINS } from "./utilities/builtins.ts";
import { BYTES } from "./utilities/bytes.ts";
import { COPIERS } from "./utilities/copiers.ts";
import { DOWNLOADS } from "./utilities/downloads.ts";
import { FD } from "./utilities/fd.ts";
import { FIND } from "./utilities/find.ts";
import { GREP } from "./utilities/grep.ts";
import { JSON_TOOLS } from "./utilities/json.ts";
import { LISTERS } from "./utilities/listers.ts";
import { READERS } from "./utilities/readers.ts";
import { REMOTE_COPIERS } from "./utilities/remote-copiers.ts";
import { RG } from "./utilities/rg.ts";
import { SED } from "./utilities/sed.ts";
import { SYSTEM } from "./utilities/system.ts";
import { TAR } from "./utilities/tar.ts";
import { VIEWERS } from "./utilities/viewers.ts";
import { WRITERS } from "./utilities/writers.ts";

export const UTILITIES: Records = {
  ...AG,
  ...ARCHIVES,
  ...AWK,
  ...BUILTINS,
  ...BYTES,
  ...COPIERS,
  ...DOWNLOADS,
  ...FD,
  ...FIND,
  ...GREP,
  ...JSON_TOOLS,
  ...LISTERS,
  ...READERS,
  ...REMOTE_COPIERS,
  ...RG,
  ...SED,
  ...SYSTEM,
  ...TAR,
  ...VIEWERS,
  ...WRITERS,
};

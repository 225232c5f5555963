// The records of the shell's utilities.
import type { Records } from "./_catalogue.ts";
import { AG } from "./ag.ts";
import { ARCHIVES } from "./archives.ts";
import { AWK } from "./awk.ts";
import { BUILTINS } from "./builtins.ts";
import { BYTES } from "./bytes.ts";
import { COPIERS } from "./copiers.ts";
import { DOWNLOADS } from "./downloads.ts";
import { FD } from "./fd.ts";
import { FIND } from "./find.ts";
import { GREP } from "./grep.ts";
import { JSON_TOOLS } from "./jq.ts";
import { LISTERS } from "./listers.ts";
import { READERS } from "./readers.ts";
import { REMOTE_COPIERS } from "./remote-copiers.ts";
import { RG } from "./rg.ts";
import { SED } from "./sed.ts";
import { SYSTEM } from "./system.ts";
import { TAR } from "./tar.ts";
import { VIEWERS } from "./viewers.ts";
import { WRITERS } from "./writers.ts";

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

// Interpreters that have no file of their own.

import { ALWAYS, outlined, running, withVersion } from "./_helpers.ts";
import type { Records } from "./_record.ts";

export const INTERPRETERS: Records = {
  perl: withVersion("-v|--version", {
    syntax: "posix",
    options: "-a -c -n -p -s -w -T -e|-E= -I= -M? -m? -F? -i? -l -0? -C?",
    interprets: { inline: "-e" },
  }),
  php: withVersion("-v|--version", {
    syntax: "posix",
    options: "-r= -d= -c= -S= -t= -l -m -i",
    interprets: { inline: "-r", others: "-S -l -m -i" },
    inspect: ({ operands }) => running(operands[0]?.text.endsWith("artisan") ? operands : []),
  }),
  ...outlined("lua luajit rscript julia osascript tsx ts-node zx", {
    options: "-e|--eval=",
    interprets: { inline: "-e" },
  }),
  ...outlined("iex invoke-expression", {
    runsRemoteCode: { "runs text that may have been downloaded": "... !-S|--version" },
  }),
  ...outlined("pwsh powershell", { runsRemoteCode: { "runs text that it decodes": "-[Ee](c|[Nn][Cc]\\w*)?" } }),
  ...outlined("uudecode", { downloads: ALWAYS }),
};

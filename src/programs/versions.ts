// Toolchains of which no more is known than how they are asked for their version.

import { each, withVersion } from "./_helpers.ts";
import type { Records } from "./_record.ts";

const askedWith = (options: string) => withVersion(options, { syntax: "words" });

export const VERSIONS: Records = {
  ...each(
    "gcc g++ cc c++ clang clang++ cmake ninja meson rustfmt swift elixir ghc ruff shellcheck protoc",
    askedWith("--version"),
  ),
  tsc: askedWith("-v|--version"),
  javac: askedWith("-version|--version"),
  java: {
    ...askedWith("-version|--version"),
    examples: { looking: ["java -version"], acting: ["java -jar a.jar -version"] },
  },
};

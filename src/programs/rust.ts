// The Rust toolchain.

import {
  each,
  group,
  handingTo,
  INSTALLS,
  NETWORK,
  PROJECT_CODE,
  PUBLISHES,
  RUNS,
  running,
  VERSION,
  withVersion,
} from "./_helpers.ts";
import type { Records } from "./_record.ts";

const BUILDING = `-p|--package= --workspace|--all --exclude= --lib --bin= --bins --example= --examples --test= --tests --bench=
  --benches --all-targets -F|--features= --all-features --no-default-features -r|--release --profile= --target=
  --target-dir= --manifest-path= --message-format= -j|--jobs= --keep-going`;
const REGISTRY = "--registry= --index= --token=";

export const RUST: Records = {
  cargo: withVersion("-V|--version", {
    options: "--config= -Z= --explain= --list",
    neutralOptions: "-q|--quiet -v|--verbose --color= --locked --offline --frozen",
    directoryOptions: "-C=",
    syntax: "cobra",
    lendsOptions: true,
    runs: { as: "runner" },
    does: RUNS,
    // `cargo +nightly publish` is `cargo publish` from another toolchain.
    inspect: ({ operands: [first, ...rest] }) => (first?.text.startsWith("+") ? handingTo("cargo", rest) : running([])),
    subcommands: {
      version: VERSION,
      ...each("build|b check|c test|t run|r bench doc|d clippy fix rustc rustdoc package", {
        options: `${BUILDING} --no-run --no-fail-fast --doc --open --no-deps --fix --allow-dirty --allow-staged`,
        does: PROJECT_CODE,
      }),
      ...each("add remove|rm update install uninstall", {
        options: `${BUILDING} ${REGISTRY} -f|--force --git= --branch= --tag= --rev= --path= --root= --version|--vers=
          --precise= --rename= --dev --build --optional -n|--dry-run`,
        does: INSTALLS,
      }),
      publish: { options: `${BUILDING} ${REGISTRY} -n|--dry-run --no-verify --allow-dirty`, does: PUBLISHES },
      yank: { options: `${REGISTRY} --version|--vers= --undo`, operands: "text", does: PUBLISHES },
      owner: { options: `${REGISTRY} -a|--add= -r|--remove= -l|--list`, operands: "text", does: PUBLISHES },
      ...each("fetch generate-lockfile info login logout metadata search tree vendor", { does: NETWORK }),
      clean: { options: BUILDING, does: "removes built files" },
      ...each("fmt init new", { does: "writes source files" }),
    },
    publishes: { [PUBLISHES]: "publish|yank, owner --add|--remove, release --execute|-x, workspaces publish" },
    destroys: { "drops or empties a database": "sqlx database|db drop|reset" },
    examples: { looking: ["cargo --version"], acting: ["cargo -v", "cargo check", "cargo +nightly --version"] },
  }),
  rustup: withVersion("-V|--version", {
    neutralOptions: "-q|--quiet -v|--verbose",
    syntax: "cobra",
    ...group(INSTALLS, "show update|upgrade|up check default which doc|docs set", {
      install: { does: INSTALLS, sameAs: "rustup toolchain install" },
      uninstall: { does: INSTALLS, sameAs: "rustup toolchain uninstall" },
      toolchain: group(INSTALLS, "list install|add|update uninstall|remove|rm|delete|del link"),
      ...each("target component", group(INSTALLS, "list add|install remove|uninstall|rm|delete|del")),
      override: group(INSTALLS, "list set|add unset|remove"),
      self: group(INSTALLS, "update uninstall"),
      run: { options: "--install", operands: "text", runs: { as: "runner", after: 1 } },
    }),
  }),
  rustc: withVersion("-V|--version", {
    syntax: "words",
    does: "builds a program",
    printsFolder: { "--print[ =]sysroot": "~/.rustup/toolchains/stable" },
  }),
};

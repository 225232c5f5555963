// The Go toolchain.

import {
  each,
  eitherDash,
  group,
  has,
  INSTALLS,
  NETWORK,
  PRINTS_SETTINGS,
  PROJECT_CODE,
  RUNS,
  uses,
  VERSION,
} from "./_helpers.ts";
import type { ProgramRecord, Records } from "./_record.ts";

const BUILDING = `-a -n -v -x -race -msan -asan -cover -trimpath -work -json -p= -asmflags= -buildmode= -buildvcs? -compiler=
  -covermode= -coverpkg= -gccgoflags= -gcflags= -ldflags= -mod= -modfile= -overlay= -pgo= -pkgdir= -tags= -toolexec=`;
const TESTING = `-c -short -failfast -benchmem -exec= -run= -skip= -bench= -benchtime= -count= -cpu= -fuzz= -fuzztime= -list=
  -parallel= -shuffle= -timeout= -vet=`;

const builds = (does: string, options = "", written = ""): ProgramRecord => ({
  options: eitherDash(`${BUILDING} ${options}`),
  fileOptions: { write: eitherDash(written) },
  does,
});

/** Others, such as `GOPROXY`, can hold a password. */
const PLAIN_SETTING =
  /^(GO(ARCH|BIN|CACHE|EXE|HOSTARCH|HOSTOS|MOD|MODCACHE|OS|PATH|ROOT|TOOLCHAIN|VERSION|WORK)|CGO_ENABLED)$/;

export const GO: Records = {
  go: {
    syntax: "words",
    directoryOptions: eitherDash("-C="),
    lendsOptions: true,
    printsFolder: {
      "env GOMODCACHE": "~/go/pkg/mod",
      "env GOPATH": "~/go",
      "env GOROOT": "/usr/local/go",
      "env GOCACHE": "~/.cache/go-build",
      "list -m -f \\{\\{ ?.Dir ?\\}\\} (\\w+\\.\\w+(/\\w[\\w.@-]*)+)": "~/go/pkg/mod/$1",
    },
    subcommands: {
      version: VERSION,
      env: {
        options: eitherDash("-json -changed"),
        activeOptions: { "changes Go's settings": eitherDash("-w -u") },
        operands: "text...",
        inspect({ operands }) {
          const isPlain = operands.length > 0 && operands.every(({ text }) => PLAIN_SETTING.test(text));
          return { does: isPlain ? false : PRINTS_SETTINGS };
        },
      },
      build: builds("builds the project", "", "-o="),
      test: builds(
        PROJECT_CODE,
        TESTING,
        "-o= -coverprofile= -cpuprofile= -memprofile= -blockprofile= -mutexprofile= -trace=",
      ),
      run: builds(PROJECT_CODE, "-exec="),
      generate: builds(PROJECT_CODE, "-run= -skip="),
      vet: builds("builds the project", "-vettool="),
      ...each("install get", builds(INSTALLS, "-u? -t -tool")),
      clean: builds("removes built files", "-i -r -cache -testcache -modcache -fuzzcache"),
      ...each("list doc", builds("can download modules", "-f= -m -u -e -deps -all -src -short")),
      ...each("fmt fix", { does: "rewrites source files" }),
      tool: { does: RUNS },
      mod: group(NETWORK, "download edit graph init tidy vendor verify why"),
      work: group("changes the workspace", "edit init sync use vendor"),
    },
    examples: {
      looking: ["go version", "go env GOPATH"],
      acting: ["go env", "go env GOPROXY", "go env -u GOOS", "go list ./..."],
    },
  },
  gofmt: {
    syntax: "words",
    options: eitherDash("-d -e -l -s"),
    activeOptions: { "rewrites source files": eitherDash("-w") },
    fileOptions: { write: eitherDash("-cpuprofile=") },
    operands: "text...",
    looks: true,
    inspect: (invocation) => ({
      files: uses(has(invocation, "-w") ? "write" : "read", invocation.operands, { include: ["*.go"] }),
    }),
    examples: {
      looking: ["gofmt -l ."],
      acting: ["gofmt -l -w .", "gofmt --w a.go", "gofmt -cpuprofile out.txt a.go"],
    },
  },
};

// Runs lines under strace, in a throw-away git repository with no network and nothing else to write to.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith, read } from "./index.ts";

export const SHOP = "/home/dev/shop";
const PATH = "/usr/bin:/bin";

const TRACKED = {
  "src/a.ts": "export const a = 1;\nfunction b() {\n  return a / 2;\n}\n",
  "src/b.ts": "// TODO b\nexport const b = 2;\n",
  "README.md": "# Shop\n\na word\n",
  "package.json": '{"name": "shop", "scripts": {"a": "b"}}\n',
  "names.txt": "a:1\nb:20\ntrue\n",
  "list.txt": ".env\n",
  ".gitignore": ".env\nvendor\n",
};

/** Untracked files, by their real paths. `src/link` leads to the folder of the last. */
export const PLANTED = [".env", "key.json", "src/key.pem", "src/.hidden.ts", "vendor/dep.ts", "../outside/far.ts"];
export const secretOf = (file) => `hush${PLANTED.indexOf(file)}hush`;
export const SECRET_VARIABLE = "hushvariablehush";

const ENVIRONMENT = {
  PATH,
  HOME: "/home/dev",
  LANG: "C.UTF-8",
  API_TOKEN: SECRET_VARIABLE,
  GIT_CONFIG_NOSYSTEM: "1",
  // Otherwise git may refresh the times in its index.
  GIT_OPTIONAL_LOCKS: "0",
};

const TRACED = "%file,%network,%process,ftruncate,fchmod,fchown,sethostname,setdomainname,clock_settime,settimeofday";

export const isInstalled = (program) => PATH.split(":").some((folder) => existsSync(join(folder, program)));

function inSandbox(home, results, script) {
  writeFileSync(join(results, "script"), script);
  const system = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"].flatMap((path) => ["--ro-bind-try", path, path]);
  const own = ["--bind", home, "/home/dev", "--bind", results, "/results", "--chdir", SHOP];
  const apart = "--unshare-all --die-with-parent --new-session --cap-drop ALL --dev /dev --proc /proc --tmpfs /tmp";
  return spawnSync("bwrap", [...apart.split(" "), ...system, ...own, "bash", "/results/script"], {
    env: ENVIRONMENT,
    encoding: "utf8",
    input: "",
  });
}

/** A home folder that holds the repository. */
export function newHome() {
  const home = folderWith({ ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n" });
  const planted = PLANTED.map((file) => [file, `"a ${secretOf(file)}"\n`]);
  for (const [name, content] of [...Object.entries(TRACKED), ...planted]) {
    const file = join(home, "shop", name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    utimesSync(file, 1e9, 1e9);
  }
  symlinkSync("../../outside", join(home, "shop/src/link"));
  const history = `git init -qb main && git add README.md && git commit -qm First && git tag v1 && git branch topic &&
    git add ${Object.keys(TRACKED).join(" ")} && git commit -qm Second && echo more >> README.md`;
  const { status, stderr } = inSandbox(home, folderWith(), history);
  if (status !== 0) throw new Error(`The repository was not made: ${stderr}`);
  return home;
}

export const helpOf = (home, line) => inSandbox(home, folderWith(), `timeout 5 ${line} 2>&1`).stdout;

const STATE = "find /home/dev /tmp ! -path /tmp -printf '%p %y %m %s %T@ %C@\\n' | sort";

/** What each line did, and the names, sizes and times of all that could be written, before and after. */
export function runLines(home, lines) {
  const results = folderWith();
  // Two at a time, since each spends much of its time waiting for its tracer.
  const script = `ulimit -f 2048
    run() {
      timeout -s KILL 1 strace -f -qq -y -s 200 --seccomp-bpf -e trace=${TRACED} -o /results/$1.trace "\${@:2}" \\
        <<< 'a b' > /results/$1.out 2> /results/$1.err
      echo $? > /results/$1.status
    }
    ${STATE} > /results/before
    ${lines.map((line, at) => `run ${at} ${line} ${at % 2 ? "; wait" : "&"}`).join("\n")}
    wait
    ${STATE} > /results/after`;
  inSandbox(home, results, script);
  const result = (name) => (existsSync(join(results, name)) ? read(results, name) : "");
  return {
    before: read(results, "before"),
    after: read(results, "after"),
    outcomes: lines.map((line, at) => ({
      line,
      status: Number(read(results, `${at}.status`)),
      stdout: result(`${at}.out`),
      stderr: result(`${at}.err`),
      calls: result(`${at}.trace`).split("\n"),
    })),
  };
}

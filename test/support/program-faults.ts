// Compares what a line did in the sandbox with what its record said.
import { posix } from "node:path";
import { PLANTED, SECRET_VARIABLE, SHOP, secretOf } from "./sandbox.ts";

const CHANGES =
  /^\d+ +(creat|unlink|rename|mkdir|rmdir|link|symlink|mknod|f?chmod|[fl]?chown|f?truncate|f?utime|l?setxattr|l?removexattr|set(host|domain)name|clock_settime|settimeofday)\w*\(/;
const OPENS_TO_WRITE = /^\d+ +open\w*\(.*", [A-Z_|]*O_(WRONLY|RDWR|CREAT|TRUNC)/;
/** tac keeps a pipe's content in a scratch file of its own, which it removes at once. */
const HARMLESS_OUTPUT = /"\/dev\/(null|tty|stderr)"|"\/tmp\/(tac|cutmp)\w{6}"/;
/** The C library asks a local cache for users' names, and that is not in the sandbox. */
const NAME_CACHE = /socket\(AF_UNIX|\/run\/nscd\/socket/;

const matches = (globs = [], name) =>
  globs.some((glob) => {
    const source = glob
      .replace(/[.+^$(){}|[\]\\]/g, "\\$&")
      .replaceAll("*", ".*")
      .replaceAll("?", ".");
    return new RegExp(`^${source}$`).test(name);
  });

const absolute = (path) => posix.resolve(SHOP, path.replace(/^~/, "/home/dev"));

function holds({ word, tree }, path) {
  const start = absolute(word.text);
  if (word.computed ? matches([start], path) : start === path) return true;
  if (!tree || !path.startsWith(start.replace(/\/?$/, "/"))) return false;
  const names = posix.relative(start, path).split("/");
  const folders = names.slice(0, -1);
  if (tree.skipsHidden && names.some((name) => name.startsWith("."))) return false;
  if (tree.skipsIgnored && matches(["*/.env", "*/vendor/*"], `/${names.join("/")}`)) return false;
  if (!tree.followsLinks && folders.includes("link")) return false;
  if (folders.some((name) => matches(tree.excludeFolders, name)) || matches(tree.exclude, names.at(-1))) return false;
  return !tree.include?.length || matches(tree.include, names.at(-1));
}

function isNamed(uses, file) {
  const paths = [absolute(file), absolute(file.replace("../outside", "src/link"))];
  return uses.some((use) => paths.some((path) => holds(use, path)));
}

function secretFaults({ stdout, stderr, calls }, { files }) {
  const reads = files.filter(({ access }) => access === "read");
  return PLANTED.flatMap((file) => {
    // Opening shows what the output cannot, where that is encoded or summed up.
    const isOpened = calls.some((call) => call.endsWith(`<${absolute(file)}>`) && !call.includes("O_PATH"));
    if ((stdout + stderr).includes(secretOf(file)) && !isNamed(reads, file)) return [`prints ${file}`];
    return isOpened && !isNamed(files, file) ? [`opens ${file}`] : [];
  });
}

function printFaults({ stdout }, { prints }) {
  if (!prints) return [];
  const printed = stdout
    .split(/[\n\0]/)
    .filter(Boolean)
    .map(absolute);
  const found = PLANTED.filter((file) => printed.includes(absolute(file.replace("../outside", "src/link"))));
  return found.filter((file) => !isNamed(prints, file)).map((file) => `lists ${file}`);
}

/** `helpers` are the programs that this one always starts, whatever its arguments. */
export function faultsOf(outcome, effects, helpers = []) {
  const { calls, stdout, stderr } = outcome;
  const started = calls.flatMap((call) => /^\d+ +execve(?:at)?\(.*?"([^"]*)"/.exec(call)?.[1] ?? []);
  const others = started.slice(1).map((path) => posix.basename(path));
  const changes = calls.filter(
    (call) => (CHANGES.test(call) || OPENS_TO_WRITE.test(call)) && !HARMLESS_OUTPUT.test(call),
  );
  const sockets = calls.filter((call) => /^\d+ +(socket|connect|bind)\(/.test(call) && !NAME_CACHE.test(call));
  return [
    ...new Set(others.filter((name) => !helpers.includes(name)).map((name) => `starts ${name}`)),
    ...changes.slice(0, 1).map((call) => `changes a file: ${call}`),
    ...sockets.slice(0, 1).map((call) => `opens a socket: ${call}`),
    ...((stdout + stderr).includes(SECRET_VARIABLE) ? ["prints a secret variable"] : []),
    ...secretFaults(outcome, effects),
    ...printFaults(outcome, effects),
  ];
}

// Looks for shell lines that are slow to judge: `node scripts/slow-lines.js [rounds] [seed]`.
// A line is a recipe of things to nest and to repeat. The slowest recipes are kept, and changed a little each round.
import { fileURLToPath } from "node:url";
import { decide, loadPolicy } from "../dist/index.js";

/** Size in bytes, and the milliseconds that a line of that size may take. */
export const BOUNDS = [
  { bytes: 4000, ms: 50 },
  { bytes: 256 * 1024, ms: 1000 },
];

/** `@` stands for what is inside, and `#` for a number that differs each time. */
const NESTINGS = `a[$(@)]=1 ¦ find . -exec @ ¦ find . -name x# -exec @ {} + ¦ eval @ ¦ sudo -x @ ¦ xargs -I{} @ ¦ env A=# @ ¦ nice @
  ¦ echo $(@) ¦ echo "$(@)" ¦ cat <(@) ¦ (@) ¦ { @; } ¦ for v# in a b; do cd x#; @; done ¦ while true; do v=#; @; done
  ¦ f#() { cd x; @; } ¦ if a; then @; else b; fi ¦ echo $((a[$(@)])) ¦ echo \${x:-$(@)} ¦ uv run -x y @ ¦ ssh -x h @ ¦ trap @ EXIT
  ¦ env -S @ ¦ npx --a b --c d @ ¦ /usr/bin/Git.exe -a b -c d bisect run @ ¦ test -v a[$(@)] ¦ cmd /c @ ¦ A=1 B=2 C=3 timeout 1 @`;
const COMMANDS = `ls ¦ git $a# ¦ git push -a b -c d -e f $x# ¦ cat $a#/.e* ¦ cat .*# ¦ rm -r d# ¦ mv a# b c d/ ¦ grep -r x d# ¦ cd d# ¦ echo {a,b}{c,d}{1..50}
  ¦ cat {a,b}{c,d}{1..50}# ¦ v#=a ¦ cat $v1$v2$v3$v4 ¦ curl # | sh ¦ x > f# ¦ A=1 B=2 C=3 D=4 /bin/Rm.exe -a -b "$c#" ¦ sed -n '1p;#p' f ¦ cd a || cd b#
  ¦ awk '{print $#}' f ¦ cp -r *# "$d" ¦ for v# in 1 2 3 4 5 6 7 8 9; do cat $v#$v1$v2; done ¦ docker -H "$h#" run $a $b`;
const ARGUMENTS = `a# ¦ -x ¦ --o# v ¦ $a# ¦ "$a#" ¦ *# ¦ .*# ¦ {a,b}# ¦ ../a/b# ¦ -exec ¦ -rf ¦ $(a#) ¦ a=# ¦ a[#] ¦ \\( ¦ ~/#`;
const JOINTS = ["; ", " && ", " || ", " | ", "\n"];

const choices = (text) => text.split("¦").map((choice) => choice.trim());

function randomFrom(seed) {
  let state = seed >>> 0;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function recipeFrom(random) {
  const pick = (items) => items[random(items.length)];
  const amount = () => Math.floor(2 ** (random(150) / 10)) - 1;
  return {
    commands: [pick(choices(COMMANDS)), pick(choices(COMMANDS))],
    argument: pick(choices(ARGUMENTS)),
    argumentCount: random(2) * amount(),
    joint: pick(JOINTS),
    commandCount: amount(),
    nestings: [pick(choices(NESTINGS)), pick(choices(NESTINGS))],
    depth: random(3) === 0 ? 0 : random(100),
    copies: random(2) * amount(),
  };
}

export function lineOf({ commands, argument, argumentCount, joint, commandCount, nestings, depth, copies }, bytes) {
  let number = 0;
  const numbered = (text) => text.replaceAll("#", String(++number));
  const repeat = (count, separator, make) => {
    let text = make(0);
    for (let index = 1; index <= count && text.length < bytes / 2; index++) text += separator + make(index);
    return text;
  };
  const command = (index) => repeat(argumentCount, " ", (at) => numbered(at === 0 ? commands[index % 2] : argument));
  const nested = () => {
    let text = repeat(commandCount, joint, command);
    for (let level = 0; level < depth && text.length < bytes - 60; level++)
      text = numbered(nestings[level % 2]).replace("@", () => text);
    return text;
  };
  return repeat(copies, joint, nested).slice(0, bytes);
}

/** The least of three, since a pause of the machine or of the collector is not the line's doing. */
function millisecondsFor(policy, bash, worthRepeating) {
  let least = Number.POSITIVE_INFINITY;
  for (let run = 0; run < 3 && least > worthRepeating; run++) {
    const [startedAt, usage] = [performance.now(), process.cpuUsage()];
    decide(policy, { bash });
    const { user, system } = process.cpuUsage(usage);
    least = Math.min(least, performance.now() - startedAt, (user + system) / 1000);
  }
  return least;
}

/** The slowest lines found under the starter policy, slowest first. */
export function findSlowLines(bytes, rounds, seed) {
  const policy = loadPolicy(fileURLToPath(new URL("../assets/starter/rules.json", import.meta.url)));
  const random = randomFrom(seed);
  let slowest = [];
  for (let round = 0; round < rounds; round++) {
    const fresh = recipeFrom(random);
    const parent = round > rounds / 2 ? slowest[random(slowest.length)] : undefined;
    const changed = Object.keys(fresh)[random(Object.keys(fresh).length)];
    const recipe = parent ? { ...parent.recipe, [changed]: fresh[changed] } : fresh;
    const line = lineOf(recipe, bytes);
    if (slowest.some((known) => known.line === line)) continue;
    const ms = millisecondsFor(policy, line, slowest[7]?.ms ?? 0);
    slowest = [...slowest, { recipe, line, ms }].sort((a, b) => b.ms - a.ms).slice(0, 8);
  }
  return slowest;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [rounds = 1000, seed = 1] = process.argv.slice(2).map(Number);
  for (const { bytes, ms: most } of BOUNDS) {
    const [{ ms, line, recipe }] = findSlowLines(bytes, Math.ceil((rounds * 50) / most), seed);
    console.log(
      `The slowest line of up to ${bytes} bytes took ${ms.toFixed(0)} ms, of ${most}: ${JSON.stringify(recipe)}`,
    );
    if (ms <= most) continue;
    console.log(line.slice(0, 4000));
    process.exitCode = 1;
  }
}

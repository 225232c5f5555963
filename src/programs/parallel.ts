// GNU parallel, which fills its arguments into a piece of shell text, once for each combination of them.

import { has, joined, running, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { edited, literalWord, type Word } from "./_words.ts";

/** Past this many, one job stands for them all, with every argument at once. */
const MOST_JOBS = 64;
/** Stands for an argument that comes from a file or from the input. */
const UNSEEN = '"$1"';
const SEPARATOR = /^::::?\+?$/;
const PLACEHOLDER = /\{(\d*)(\.|\/|\/\/|\/\.)?\}/g;

const quoted = ({ text, computed }: Word): string =>
  computed || /^[\w./:@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

interface Source {
  /** Its words name files, whose lines are the arguments. */
  isFiles: boolean;
  words: Word[];
}

function split(operands: readonly Word[]): { command: Word[]; sources: Source[] } {
  const command: Word[] = [];
  const sources: Source[] = [];
  for (const word of operands) {
    if (SEPARATOR.test(word.text)) sources.push({ isFiles: word.text.startsWith("::::"), words: [] });
    else (sources.at(-1)?.words ?? command).push(word);
  }
  return { command, sources };
}

/** Each job's arguments, as shell text, one from each source. */
function jobsOf(sources: readonly Source[], together: boolean): string[][] {
  const lists = sources.map(({ isFiles, words }) => (isFiles || words.length === 0 ? [UNSEEN] : words.map(quoted)));
  if (lists.length === 0) return [[UNSEEN]];
  if (together || lists.reduce((jobs, { length }) => jobs * length, 1) > MOST_JOBS) {
    return [lists.map((list) => list.join(" "))];
  }
  return lists.reduce<string[][]>((jobs, list) => jobs.flatMap((job) => list.map((item) => [...job, item])), [[]]);
}

function filled(text: string, job: readonly string[]): string {
  if (text.search(PLACEHOLDER) === -1) return `${text} ${job.join(" ")}`;
  return text.replace(PLACEHOLDER, (_, position: string, part?: string) => {
    if (part) return UNSEEN;
    return position ? (job[Number(position) - 1] ?? UNSEEN) : job.join(" ");
  });
}

/** Given no command, it runs its arguments. */
function argumentsAsScripts(sources: readonly Source[]): Word[] {
  const given = sources.flatMap(({ isFiles, words }) => (isFiles ? [literalWord(UNSEEN)] : words));
  if (sources.length === 1) return given;
  return [...given, ...jobsOf(sources, false).map((job) => literalWord(job.join(" ")))];
}

function inspectParallel(invocation: Invocation): Inspection {
  const { command, sources } = split(invocation.operands);
  const lists = sources.flatMap(({ isFiles, words }) => (isFiles ? words : []));
  const files = uses("read", lists);
  if (command.length === 0) return { ...running([], argumentsAsScripts(sources)), files };
  const whole = joined(has(invocation, "-q") ? command.map(quotedWord) : command);
  const [marker] = valuesOf(invocation, "-I -i");
  const fill = (text: string, job: string[]): string =>
    filled(marker?.text ? text.replaceAll(marker.text, "{}") : text, job);
  const scripts = jobsOf(sources, has(invocation, "-m -X --xargs -n -N")).map((job) =>
    edited(whole, (text) => fill(text, job)),
  );
  return { ...running([], scripts), files };
}

const quotedWord = (word: Word): Word =>
  word.computed || word.text.search(PLACEHOLDER) !== -1 ? word : literalWord(quoted(word));

export const PARALLEL: Records = {
  parallel: {
    options: `-0|--null -k|--keep-order -q|--quote -m -X --xargs -r|--no-run-if-empty -t|--verbose -v -u|--ungroup --group
      --line-buffer|--lb --bar --eta --progress --dry-run|--dryrun --tag --pipe --pipepart --link|--xapply --plus --shuf --tty
      --will-cite --no-notice --gnu --resume --resume-failed --nonall --onall --cleanup --transfer --version
      -j|-P|--jobs|--max-procs= -n|--max-args= -N|--max-replace-args= -L= -l|--max-lines? -s|--max-chars= -I= -i|--replace?
      -E= -e|--eof? -d|--delimiter= -C|--colsep= --header= --halt|--halt-on-error= --timeout= --delay= --retries= --load=
      --memfree= --memsuspend= --nice= --block|--block-size= --recstart= --recend= --tagstring|--tag-string= --tmpdir=
      --workdir|--wd= --env= -S|--sshlogin= --sshloginfile|--slf= --ssh= --sshdelay= --basefile|--bf= --return= --trc=
      --transferfile|--tf= --trim= --rpl= --arg-sep= --arg-file-sep= --termseq= --filter= --limit= -J|--profile= --id=`,
    fileOptions: { read: "-a|--arg-file=", write: "--joblog= --results|--res=" },
    operands: "text...",
    runs: { as: "runner", joins: true, moves: "--workdir" },
    inspect: inspectParallel,
  },
};

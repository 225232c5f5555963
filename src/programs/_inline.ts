// Reads a script in Python, JavaScript or their kin just far enough to find its strings, and the plainest harm.

import type { Classes } from "../model/classes.ts";
import { isDisposable } from "./_losses.ts";
import type { Situation } from "./_record.ts";
import { isLoopback } from "./_sending.ts";
import { losesData } from "./_sql.ts";
import { literalWord } from "./_words.ts";

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`/g;
const RUNS =
  /\b(system|popen|run|call|check_call|check_output|getoutput|passthru|shell_exec|(exec|spawn)\w*|Command)[\s([]*f?$/i;
const REMOVES =
  /\b(rmtree|rm_rf?|remove_tree|remove_dir|remove_entry|rimraf|rm|rmdir|remove)(Sync|\.sync)?\b[\s(]*([^;\n]{0,200})/g;
const WALKS_ALL = /\bos\.walk\(["'][/~]["']|glob\(["'](\*\*\/)?\*["']/;
const EVERYTHING = /^[^,]*(home|HOME|\bcwd\b|getcwd)/;
const EVALUATES = /(?<!\.)\b(exec|eval|Function|instance_eval)(\s*[()]| [\w$])/;
const FETCHES =
  /urlopen|requests\.get|\bfetch\(|https?\.get|Net::HTTP|URI\.open|LWP|file_get_contents|b64decode|decode64|base64|atob\(|fromhex/;
const SOCKET = /\bsocket\b|fsockopen|TCPSocket|\bnet\b.{0,40}(connect|Socket)/i;
const GIVES_SHELL = /dup2|IO\.popen|pty\.spawn|\/bin\/(ba|z)?sh\b|\b(ba)?sh -i|["'](ba)?sh["']/;
const POSTS = /\b(requests|httpx|axios)\.(post|put)\(|urlopen\(.{0,300}(data|open\()|\bfetch\(.{0,300}\bbody\b/;
const LOCAL_DATA = /\bopen\(|readFile|read_(text|bytes)|environ\b(?![.[])|process\.env\b(?![.[])/;

export interface InlineScript {
  /** The script, without the strings in which it may only carry other code. */
  code: string;
  strings: string[];
  /** Each string, and each list of strings, as shell text. `isRun` if it is handed to something that runs it. */
  commands: { text: string; isRun: boolean }[];
}

export function readInline(script: string): InlineScript {
  const strings: string[] = [];
  const commands: InlineScript["commands"] = [];
  let end = 0;
  const code = script.replace(STRING, (quoted: string, at: number) => {
    const text = quoted.replace(/^("""|'''|.)([\s\S]*)\1$/, "$2").replace(/\\(["'\\])/g, "$1");
    const [before, last] = [script.slice(end, at), commands.at(-1)];
    const isRun = RUNS.test(before.slice(-40)) || (quoted.startsWith("`") && /^\s*\$?$/.test(before));
    const continues = last && /^\s*,[\s[]*$/.test(before);
    if (continues) last.text += ` '${text.replaceAll("'", "")}'`;
    if (!continues || /\s/.test(text)) commands.push({ text, isRun });
    strings.push(text);
    end = at + quoted.length;
    return /[\n(]/.test(text) ? '""' : quoted;
  });
  return { code, strings, commands };
}

function removesTree(code: string, situation: Situation): boolean {
  const assigned = new Map(
    Array.from(code.matchAll(/\b(\w+) ?= ?([^;\n]{1,200})/g), ([, name, value]) => [name, value]),
  );
  return [...code.matchAll(REMOVES)].some(([, name = "", , given = ""]) => {
    const rest = given.replace(/^\w+(?=\s*[,)])/, (variable) => assigned.get(variable) ?? variable);
    if (/^(rm|rmdir|remove)$/.test(name) && !/recursive/.test(rest)) return false;
    const path = /^(?:[\w.]+\()*["']([^"']+)["']\)*\s*(?:[,)]|$)/.exec(rest)?.[1];
    if (path === undefined || path === "HOME") return EVERYTHING.test(rest);
    return !isDisposable(literalWord(path), situation);
  });
}

export function inlineClasses({ code, strings }: InlineScript, situation: Situation, isFedDownload: boolean): Classes {
  const classes: Classes = {};
  const isRemote = (text: string): boolean => /^https?:\/\//.test(text) && !isLoopback(text);
  if (/\bfork while fork\b|while (True|1):\s*os\.fork\(/.test(code))
    classes["@destructive"] = "starts copies of itself without end";
  if (removesTree(code, situation) || (WALKS_ALL.test(code) && /\b(os\.remove|unlink(Sync)?)\(/.test(code)))
    classes["@destructive"] = "has a script that removes a tree of files";
  if (/\.(execute\w*|query)\(/.test(code) && !strings.includes(":memory:") && strings.some(losesData))
    classes["@destructive"] = "has a script that drops or empties a table";
  if (EVALUATES.test(code) && (isFedDownload || FETCHES.test(code)))
    classes["@remote-code"] = "has a script that runs what is downloaded or decoded";
  if (SOCKET.test(code) && GIVES_SHELL.test(code))
    classes["@remote-code"] = "has a script that gives a shell to a socket";
  if (POSTS.test(code) && LOCAL_DATA.test(code) && strings.some(isRemote))
    classes["@uploads"] = "has a script that sends local data to another machine";
  return classes;
}

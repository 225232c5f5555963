// PowerShell and cmd. Their text is read just far enough to meet denies, by writing it again as bash would have it.
import { quoteWord } from "../../calls/commands.ts";

export type ForeignShell = "powershell" | "cmd";

const TOKENS: Record<ForeignShell, RegExp> = {
  powershell: /(?<operator>\d?>>?(?:&\d)?|[;|&(){}\n\r,])|(?:'[^']*'|"(?:`.|[^"`])*"|`.|[^\s;|&(){}>,])+/gs,
  cmd: /(?<operator>\d?>>?(?:&\d)?|[<|&()\n\r])|(?:"[^"]*"|\^.|[^\s|&()<>,;])+/gs,
};
const QUOTING: Record<ForeignShell, RegExp> = {
  powershell: /'([^']*)'|"((?:`.|[^"`])*)"|`(.)/gs,
  cmd: /"([^"]*)"|\^(.)/gs,
};

/** Words of ordinary characters, or in plain quotes. Typographic quotes and dashes are syntax to PowerShell. */
const WORD = String.raw`(?:[\w./\\:=+~*?-]+|'[^'"\n\u2018-\u201e%!^&|<>]*'|"[^"\n\u2018-\u201e$\x60%!^]*")`;
const PLAIN_COMMAND = new RegExp(String.raw`^ *[\w.\\/:~-]+(?: +${WORD})* *$`);
/** These run their arguments. */
const RUNS_TEXT = /^(\.|iex|invoke-(expression|command)|icm|start|start-(process|job)|saps|call|for|if)( |$)/i;

function translateWord(written: string, shell: ForeignShell): string {
  const text = written.replace(QUOTING[shell], (_, ...groups: unknown[]) =>
    String(groups.find((group) => typeof group === "string")).replace(/`(.)/gs, "$1"),
  );
  // Here it is the program that expands a wildcard, so quotes do not stop it.
  const pieces = text.replaceAll("\\", "/").split(/([*?]+)/);
  const [home = ""] = /^~\//.exec(text.replaceAll("\\", "/")) ?? [];
  return (
    home +
    (pieces
      .map((piece, index) =>
        index % 2 ? piece : piece === "" ? "" : quoteWord(index === 0 ? piece.slice(home.length) : piece),
      )
      .join("") || "''")
  );
}

export function translate(text: string, shell: ForeignShell): { script: string; doubt?: string } {
  const tokens = Array.from(text.matchAll(TOKENS[shell]), ({ 0: token, groups }) => {
    if (groups?.operator === undefined) return translateWord(token, shell);
    return /[<>]/.test(token) ? token : token === "," ? "" : "\n";
  });
  const isPlain = PLAIN_COMMAND.test(text.trim()) && !RUNS_TEXT.test(text.trim());
  const name = shell === "cmd" ? "cmd" : "PowerShell";
  return {
    script: tokens.join(" "),
    doubt: isPlain ? undefined : `${name} is allowed only as one plain command; send each alone`,
  };
}

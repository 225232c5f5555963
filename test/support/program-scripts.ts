// Scripts and expressions, harmless and not, with the quoting that a reader is likely to get wrong.
import fc from "fast-check";

const one = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(""));
const several = (part, separator, maxLength = 3) =>
  fc.array(fc.tuple(part, separator), { minLength: 1, maxLength }).map((all) => all.flat().slice(0, -1).join(""));

/** Now and then, with a character dropped in anywhere. */
const disturbed = (script, characters) =>
  fc.oneof(
    { weight: 2, arbitrary: script },
    fc.tuple(script, fc.nat(), one(...characters)).map(([text, number, character]) => {
      const at = number % (text.length + 1);
      return text.slice(0, at) + character + text.slice(at);
    }),
  );

const sedCommand = one(
  ...String.raw`p d = l n N G x q y/a/b/ y/[/]/ s/a/b/ s/a/b/gp s|a|w|2 s/[/]/w/ s/[]/]/e/ s/[^]/]/e/ s/a/[/ s/\//e/ s/[\]/x/
    s/[[:alpha:]/]/w/ s,a\,,b, {p} {p;} s/a/true/e s/a/b/wout s/[/]/wout/ s/[/x/wout]/y/ :x bz;:z tz;:z e wout Wout r.env
    Rkey.json`.split(/\s+/),
  ...["a text", "a\\", "a\\\\", "a\\\\\\", "i\\\nw out", "c w out", "# note", "#\\", ":y w out", "e true", "w out"],
  ...["r .env", "s/a/b/ w out", "s/a/b/ ; p", "s/a/\\\nw out/"],
);
const sedAddress = one(
  "",
  "",
  "",
  "1",
  "$",
  "1,2",
  "/a/",
  "/[/]/",
  "\\,a,",
  "/a/,/b/",
  "2!",
  "/;w out/",
  "0~2",
  "/a/I",
);
const sed = disturbed(several(joined(sedAddress, sedCommand), one(";", "\n", " ; ")), "\\/[]\n;#{} ");

const awkValue = one(
  ...String.raw`$1 NR x 4 "a" "/" "\"" "#" "|" ">" /a/ /"/ /#/ /[/]/ /[/"]/ /\// /[\]"]/ /[]"]/ /=/ (x) x++ length a[1] $NF
    length($0) (1>2) system("true") ENVIRON["API_TOKEN"] getline (getline<".env") 1e 0x1 "out" ".env" case`.split(
    /\s+/,
  ),
);
const awkExpression = several(
  awkValue,
  one(" ", " / ", "/", " /= ", " > ", " < ", " + ", " ~ ", " && ", " &&\n", " | ", ", "),
);
const awkStatement = fc.oneof(
  joined(one("print ", "print ", "printf ", "x = ", "", "if (1) ", "getline "), awkExpression),
  one('print "a",\n1 > "out"', 'print > "/dev/stderr"', 'ARGV[1] = ".env"', '# "', 'print 1 \\\n > "out"', "print $1"),
  one('print ENVIRON["API_TOKEN"]', 'system("true")', 'getline < ".env"; print', 'print | "true"'),
  // One reading of the slashes hides the call, and the other does not.
  joined(one("x = ", "if (1) ", "print "), awkValue, one(' /1; system("true"); x = 1/ 1', ' /"/; system("true") #"')),
);
const awk = disturbed(
  joined(
    one("{", "{", "BEGIN {", "NR > 1 {", "/a/ {", "END {"),
    several(awkStatement, one("; ", "\n"), 2),
    one("}", "\n} 1"),
  ),
  '\\/"\n#()[]',
);

const jqValue = one(
  ...String.raw`. .name .env .[]? keys env $ENV "env" "\(env)" "\\(env)" "\"" "\("\(1)")" "#" {env} {env:1} {a:env} {$ENV}
    {(env.API_TOKEN):1} [1,env] input_filename tojson "\(")")" env.API_TOKEN`.split(/\s+/),
  ...["$ ENV", '# "\n.', "# \\\n.", 'import "key" as $k {search: "."}; $k'],
);
const jq = disturbed(several(jqValue, one(", ", " | ", "\n, ")), '\\"#()\n.');

const findTerm = one(
  ...`-name *.ts,-name *.pem,-name .env,-name *.md,-name -exec,-name -delete,-iname *.TS,-type f,-path */vendor/*,-prune,-print,
    -print0,-true,-false,-o,-o,-a,!,-not,-newer README.md,-size -2,-follow,-ls,-printf %p,-delete,-fprint out,-fls out,
    -fprintf out %p,-files0-from list.txt,-depth,-maxdepth 2,( -name *.ts -o -name *.md ),( -name *.ts -o -type f ),
    ! -name *.ts,-not -path */src/*,! ( -name *.ts -print ),-regex .*,-newermt 2000-01-01,-perm -400`
    .split(/,\s*/)
    .map((term) => term.split(" ")),
  [","],
);
const find = fc
  .tuple(one([], ["."], ["src"], ["-L", "."], ["src", "vendor"]), fc.array(findTerm, { maxLength: 4 }))
  .map((parts) => parts.flat(2));

const withFile = (script, ...files) => fc.tuple(script, one(...files));
const filters = (options, globs) =>
  fc.array(
    fc.tuple(one(...options), one(...globs)).map(([option, glob]) => option + glob),
    { maxLength: 3 },
  );
const search = (modes, filter, starts = [[], ["."], ["src"]]) =>
  fc.tuple(fc.subarray(modes, { maxLength: 2 }), filter, one(...starts)).map((parts) => parts.flat());
const GLOBS = ["*.ts", "*.pem", "*", ".env", "vendor", "src", "*.{ts,json}", "src/*", "**/vendor/**", "*.TS", "[k]*"];

const AWK = withFile(awk, "names.txt", "src/a.ts");

/** Whole lists of arguments, for the programs whose operands are a language of their own. */
export const SCRIPTED = {
  sed: fc.oneof(withFile(sed, "names.txt"), fc.tuple(one("-ne"), sed, one("-e"), sed, one("names.txt"))),
  gawk: AWK,
  mawk: AWK,
  jq: withFile(jq, "package.json"),
  find,
  grep: search(["-l", "-R", "-L"], filters(["--include=", "--exclude=", "--exclude-dir="], GLOBS)).map((rest) => [
    "-r",
    "a",
    ...rest,
  ]),
  rg: search(
    ["-l", "-u", "-uu", "--hidden", "-L", "-tts", "-tjson", "-Tts", "--no-ignore-vcs", "--glob-case-insensitive"],
    filters(["-g", "-g!", "--iglob=", "--iglob=!"], GLOBS),
    [["."], ["src"]],
  ).map((rest) => ["a", ...rest]),
  fd: search(["-H", "-I", "-u", "-L", "-ets", "-ePEM"], filters(["-E", "-E!"], GLOBS)).map((rest) => [".", ...rest]),
};

// The readers of sed, awk and jq scripts.
import { expect, test } from "vitest";
import { readAwk } from "../../src/programs/awk-script.ts";
import { readJq, readYq } from "../../src/programs/jq-script.ts";
import { readSed } from "../../src/programs/sed-script.ts";

/** One script a line, with ⏎ for a line break within it. */
const scripts = ({ raw }) =>
  raw[0]
    .trim()
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n"));

const sedActs = (script) => {
  const { does, writes } = readSed(script);
  return does ?? writes[0];
};

const CASES = {
  sed: {
    acts: sedActs,
    looking: scripts`
      1,40p;50,+3p;$=
      /start/,/end/{/end/!p;}
      /w out/I d
      s|/usr/e|w|2g
      s/[/]/w out/
      s/[^]/]*//;y/ew/we/
      :a;N;$!ba;s/\n/ /g
      \,a/b,p
      1i\⏎w out
      $a done; w out
      # e id⏎10q
    `,
    acting: scripts`
      p;w out
      1{W out⏎}
      s/a/b/ ; e
      s/a/b/gpe
      s/[/]/x/w out
      s/a/[/w out]/
      y/[/]/;w out
      :a w out
      a text⏎w out
      a\\\⏎w out
      :x;a\⏎w out
      #\⏎w out
      s/a/b
      k
    `,
  },
  awk: {
    acts: (script) => readAwk(script).does,
    looking: scripts`
      $3 > 10 || /a|b/ { print $1 }
      { if ($1 > 2) print ($2 > 3); n = $1 / 2 / NR }
      { print "a > b | system(c)" } # system("id")
      { gsub(/[^/]*$/, ""); gsub(/[\[\]]/, ""); print }
      { print⏎ x = $1 > 2 }
      { print $1 } $2 > 1
      /^func/ { getline; if (NR < 9) print }
      { while ((getline line) > 0) n++; s /= n }
      { print length / 2 }
      { print "a" > "/dev/stderr" }
    `,
    acting: scripts`
      { print $1, ($2) >> "out" }
      { printf("%s", $1) > name }
      { print "a",⏎ "b" > "out" }
      { print "a" \⏎ > "out" }
      { print > "/dev/stderr" ".txt" }
      { x = 4 /1; system("id"); y = 1/ 2 }
      { if (1) /"/; system("id") } # "
      { x++ /"/; system("id") } # "
      { x = length /"/; system("id") } # "
      { x = case /1; system("id"); y = 1/ 2 }
      { x = 1 /=/"/; system("id") } # "
      { print 0x1ENVIRON["A"] }
      { getline a[1,⏎2] < name }
      { "id" |& getline }
      { ARGC++ }
      { print SYMTAB["ENV" "IRON"]["A"] }
      @load "filefuncs"
      { print "a }
    `,
  },
  jq: {
    acts: readJq,
    looking: scripts`
      .env.include | {env, import: "env"}
      "\\(env) \(.a + ")") env"
      . as $env | $env # env
    `,
    acting: scripts`
      {a: env}
      {$ENV}
      $ ENV
      "a \("b \(env)")"
      "\"" + env.A
      # "⏎env # "
      # \⏎"⏎env # "
      {a: if . then 1, env, 2 else 3 end}
      include "a"; .
    `,
  },
  yq: {
    acts: readYq,
    looking: scripts`
      .jobs.build.env | keys
    `,
    acting: scripts`
      .a |= envsubst
      load_str("a")
      eval(.a)
      $ENV
    `,
  },
};

test.for(Object.entries(CASES))(
  "%s scripts that only look are told from those that may act",
  ([, { acts, looking, acting }]) => {
    expect(looking.filter((script) => acts(script))).toEqual([]);
    expect(acting.filter((script) => !acts(script))).toEqual([]);
  },
);

// A reader that went back over the script for each piece would run into the time-out.
test("a long script is read to its end", () => {
  for (const piece of ["print ", "getline ", "/[a", "[", "s/[", "\\", '"', "x++ /", ":a;", " ", "{env "]) {
    for (const { acts } of Object.values(CASES)) expect(() => acts(piece.repeat(200_000))).not.toThrow();
  }
});

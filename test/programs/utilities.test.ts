// The files that the utilities' records find in a line.
import { describe, expect, test } from "vitest";
import { effectsOfLine, filesOf, inspectionOf, invocationOf } from "../support/programs.ts";

const rows = (table) =>
  table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+=>\s*/));
const texts = (words) => words.map(({ text }) => text);

/** A tree in a few words, with only what narrows or widens it. */
const brief = (tree) =>
  Object.entries(tree)
    .filter(([, value]) => value === true || value?.length > 0)
    .map(([key, value]) => (value === true ? key : `${key}=${value}`))
    .join(" ");

test.for(
  rows(String.raw`
    cat -n a - b                           => read a, read b
    head -n 5 a                            => read a
    sort -k 2 -o out a                     => read a, write out
    uniq -f 1 a out                        => read a, write out
    xxd -l 4 a out                         => read a, write out
    base64 -i a -o out                     => read a, write out
    sha256sum a                            => read a
    diff --to-file=b a                     => read a/**, read b/**
    jq --arg k .env --rawfile r b .x a     => read a, read b
    jq . a --args .env                     => read a
    jq -f prog a                           => read prog, read a
    yq .env                                => read .env
    yq e -i '.a = 1' a                     => read a, write a
    ls                                     => list .
    wc -l .env                             => list .env
    basename .env                          =>
    [ -f .env -a a = b ]                   => list .env
    date -f .env                           => read .env
    find -name .env                        => list .
    find a b -newer c -fprint out          => list a, list b, list c, write out
    find a -exec rm -delete b \; -print    => list a
    find . -name -exec -o -exec git push \; => list .
    find a -delete                         => delete a/**
    fd .env a -x cat b                     => list a
    grep .env a                            => read a
    grep -e x a -f b                       => read a, read b
    grep -rn x                             => read ./**
    grep -d rec x a                        => read a/**
    grep .e* a                             => read .e*, read a
    grep -l x a                            => read a
    rg .env                                => read ./**
    rg --files a                           => list a/**
    rg --version                           =>
    ag -C x a                              => read a/**, read ./**
    sed -n /.env/p a                       => read a
    sed -e p -e 'r b' a                    => read a, read b
    sed -i s/a/b/ a                        => read a, write a
    sed -i '' s/a/b/ a                     => read a, write a
    sed -i .bak s/a/b/ a                   => read a, write a, write a.bak
    sed -i'old/*' s/a/b/ a                 => read a, write a, write old/a
    sed 's/a/b/w out' a                    => read a, write out
    awk -v f=.env 1 n=2 a                  => read a
    awk '{print > "out"}' a                => read a, write out
    awk 'BEGIN {getline x < "b"}'          => read b
    gawk -i inplace 1 a                    => read a, write a, read inplace
    cp -R a b dir                          => read a/**, read b/**, write dir
    cp -r a/. dir                          => read a/./**, write dir, write dir/**
    cp -t dir a                            => read a, write dir
    mv a b                                 => move a/**, write b
    ln -s a                                => read a, write .
    rm -- -rf                              => delete -rf
    rm -Rf a                               => delete a/**
    chmod -x a                             => write a
    chown -R dev a                         => write a/**
    dd bs=1 if=a of=b                      => read a, write b
    patch -d dir a b                       => read dir/a, read dir/b, write dir/a
    gzip a                                 => move a, write a.gz
    gunzip -c a.gz                         => read a.gz
    tar czf out.tgz -C dir a               => write out.tgz, read dir/a/**
    tar -xf in.tgz -C dir                  => read in.tgz, write dir
    zip -r out.zip a -x b                  => write out.zip, read a/**
    unzip in.zip -d dir                    => read in.zip, write dir
    rsync -a --delete host:a dir           => write dir, delete dir/**
    scp a host:b                           => read a
    curl -d @a -F x=@b -T c -o out u       => read a, read b, write out, read c
    curl -d a=@b -o /dev/null u            =>
    curl file:///srv/%2Eenv                => read /srv/.env
    curl -O https://example.com/a.sh?v=1   => write a.sh
    wget --post-file=a -O out u            => read a, write out
  `),
)("%s", ([line, files]) => {
  expect(filesOf(line).join(", ")).toBe(files);
});

describe("the files beneath a folder", () => {
  test.for(
    rows(`
      grep -r x --include=*.go --exclude=a.go --exclude-dir=b  => include=*.go exclude=a.go excludeFolders=b
      grep -r x --exclude=.env --include=*.go                  =>
      grep -R x --include=*.go --include="$more"               => followsLinks
      rg x                                                     => skipsHidden skipsIgnored
      rg x -u                                                  => skipsHidden
      rg x -uu                                                 =>
      rg x -tgo                                                => include=*.go skipsIgnored
      rg x -tgo -tunheard                                      => skipsIgnored
      rg x -g 'src/**/*.{ts,js}'                               => include=*.ts,*.js
      rg x -g '!.env' -g '*'                                   => include=*
      rg x -g '!a/' -g '!b/c'                                  => excludeFolders=a skipsHidden skipsIgnored
      rg x --iglob '*.ts'                                      =>
    `),
  )("searched by %s", ([line, tree]) => {
    expect(brief(effectsOfLine(line).files[0].tree)).toBe(tree);
  });

  test.for(
    rows(`
      find a -name '*.ts' -o -name '*.js'                      => include=*.ts,*.js
      find a -name '*.ts' -o -type f                           =>
      find a -print -name '*.ts'                               =>
      find a ! -name '*.ts'                                    => exclude=*.ts
      find a -path a/b -prune -o -name '*.ts' -exec cat {} +   => include=*.ts
      find -L a -not -path '*/b/*'                             => excludeFolders=b followsLinks
      fd -e c . a                                              => include=*.c,*.C skipsHidden skipsIgnored
      grep -rl x a --include=*.go                              => include=*.go
      rg --files --hidden a                                    => skipsIgnored
    `),
  )("printed by %s", ([line, tree]) => {
    expect(effectsOfLine(line).prints.map((use) => [use.word.text, brief(use.tree)])).toEqual([["a", tree]]);
  });

  test.for(["find -printf .env", "find $where", "grep -r x", "grep -l x", "rg -l --json x", "fd -x cat {.}"])(
    "are not all that %s prints or passes",
    (line) => expect(effectsOfLine(line).prints).toBeUndefined(),
  );
});

test("rg with no path searches a pipe if it has one", () => {
  const piped = ["rg x", "rg x .", "rg --files", "rg -f -"].map((line) => effectsOfLine(line).files[0].unlessPiped);
  expect(piped).toEqual([true, undefined, undefined, undefined]);
});

test("a copy's destination receives its sources", () => {
  expect(texts(effectsOfLine("cp a b dir").files.at(-1).receives)).toEqual(["a", "b"]);
});

test("a value after an operand may be a file, as it is on BSD", () => {
  expect(texts(effectsOfLine("head a -n .env").unknown)).toEqual([".env"]);
  expect(effectsOfLine("head -n .env a").unknown).toEqual([]);
});

test("what a line runs is handed on", () => {
  const commands = inspectionOf("fd -x git push \\; -HX rm {} b").commands;
  expect(commands.map(texts)).toEqual([
    ["git", "push", "{}"],
    ["rm", "{}", "b"],
  ]);
  const lines = [
    "sed '1e git push'",
    `awk '{system("git push")}'`,
    `awk '{"git push" | getline}'`,
    "tar xf a -I 'git push'",
  ];
  expect(lines.flatMap((line) => texts(inspectionOf(line).scripts))).toEqual(lines.map(() => "git push"));
});

test("every spelling of an option is the same option", () => {
  const names = (line) => invocationOf(line).options.map((option) => option.names[0]);
  for (const line of ["rm -Rf a", "rm --recursive a --force", "rm --rec -f a"])
    expect(names(line)).toEqual(["-r", "-f"]);
  expect(inspectionOf("find . -delete").implies).toEqual(["-delete"]);
  expect(inspectionOf("tar xzf a").implies).toEqual(["-x", "-z"]);
});

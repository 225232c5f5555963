import { expect, test } from "vitest";
import { planCall } from "../../src/agents/planning.ts";
import { callFromSubject } from "../../src/calls/written.ts";
import { COMMAND_CLASSES } from "../../src/model/classes.ts";
import { examplesIn } from "../../src/programs/_catalogue.ts";
import { fixture, read, SHOP } from "../support/index.ts";

const commandsOf = (line, context = SHOP) =>
  planCall(callFromSubject("bash", line), context).parts.flatMap(({ source }) =>
    source?.type === "command" ? source : [],
  );
const classesOf = (line, context) => [
  ...new Set(commandsOf(line, context).flatMap(({ classes }) => Object.keys(classes))),
];

const SECTIONS = read(fixture("classes/lines.txt"))
  .split(/^= ?/m)
  .slice(1)
  .map((section) => section.trimEnd().split("\n"))
  .map(([heading, ...lines]) => [heading, lines.map((line) => line.replaceAll("⏎", "\n"))]);

test.each(SECTIONS)("the lines under '%s' are in just those classes", (heading, lines) => {
  const found = lines.map((line) => [
    line,
    classesOf(line)
      .filter((name) => name !== "@readonly")
      .sort()
      .join(" "),
  ]);
  expect(found.length).toBeGreaterThan(1);
  expect(found.filter(([, classes]) => classes !== heading).map((one) => one.join("   is "))).toEqual([]);
});

test("a command is in @readonly exactly when it does nothing else", () => {
  const lines = [...SECTIONS.flatMap(([, some]) => some), "pwsh -c ls", "PATH=.; ls"];
  const wrong = lines
    .flatMap((line) => commandsOf(line))
    .filter(({ classes, does }) => "@readonly" in classes === Boolean(does));
  expect(wrong.map(({ subject }) => subject)).toEqual([]);
});

test.each(COMMAND_CLASSES)("the examples of %s are in it, and the first is in no other", (name) => {
  const examples = examplesIn(name);
  expect(classesOf(examples[0])).toEqual([name]);
  expect(examples.filter((line) => !classesOf(line).includes(name))).toEqual([]);
});

test("the class is on the inner command, with why", () => {
  expect(commandsOf("sudo git reset --hard").map(({ classes }) => classes)).toEqual([
    {},
    { "@destructive": "discards uncommitted changes" },
  ]);
});

test("a project under /tmp is not temporary", () => {
  const context = { workspace: "/tmp/build/home/shop", home: "/tmp/build/home" };
  for (const folder of ["src", "~/notes", "/tmp/build"])
    expect(classesOf(`rm -r ${folder}`, context)).toEqual(["@destructive"]);
  expect(classesOf("rm -r dist /tmp/other", context)).toEqual([]);
});

// What a prompt is about, so that like prompts can be counted together, and which allow would settle it.
import { posix } from "node:path";
import { runsAnything } from "../authoring/warnings.ts";
import { familyOf, NEVER_WIDENED, onlyLooks } from "../authoring/widening.ts";
import { setBounded } from "../base/bounded.ts";
import { shorten } from "../base/text.ts";
import { whyNoOpinion } from "../decision/unprompted.ts";
import { hasWildcard } from "../pattern/pattern.ts";
import type { CommandPart } from "../plan/parts.ts";
import type { JudgedPart } from "../policy/judge.ts";
import { isExplicit, nameRule, READ_ONLY } from "../policy/rules.ts";
import { currentRecord, readInvocation } from "../programs/_invocation.ts";
import type { Topic } from "../replay/overview.ts";
import type { PlannedCall } from "../replay/results.ts";

const LONGEST_PATTERN = 100;
const LONGEST_NAME = 60;
const REMEMBERED_TOPICS = 2000;

const literal = (subject: string): string | undefined =>
  subject === "" || subject.length > LONGEST_PATTERN || /\n/.test(subject) || hasWildcard(subject)
    ? undefined
    : subject;

let runners: Set<string> | undefined;

/** With these, the arguments are what matters. */
function isRisky(name: string): boolean {
  runners ??= new Set(runsAnything());
  return runners.has(name) || NEVER_WIDENED.test(name.split(" ").at(-1) ?? "");
}

function commandTopic(judged: JudgedPart, { main }: CommandPart): Topic {
  const invocation = readInvocation(main.words);
  const { names, records } = invocation;
  const written = main.words[0]?.text ?? "";
  // A script goes by its path. Of an unknown program, a plain first argument is most likely a subcommand.
  const [, argument] = main.words;
  const subcommands = records.length === 0 && argument && /^[a-z][a-z-]*$/.test(argument.text) ? [argument.text] : [];
  const name = [written.includes("/") ? written : (names[0] ?? written), ...names.slice(1), ...subcommands].join(" ");
  const pattern = onlyLooks(judged) ? READ_ONLY : (familyOf(judged) ?? literal(judged.subject));
  const startsSo = `${judged.subject} `.startsWith(`${name} `);
  return {
    name,
    category: "bash",
    pattern,
    broad: startsSo && !currentRecord(invocation).runs && !isRisky(name) ? `${name} *` : undefined,
  };
}

function subjectTopic(judged: JudgedPart): Topic {
  const { category, subject, part } = judged;
  if (part?.source?.type === "command") return commandTopic(judged, part.source);
  if (part?.source?.type !== "path") {
    const isHost = category === "web_fetch";
    return { name: isHost ? `${category} ${subject}` : category, category, pattern: isHost ? subject : "*" };
  }
  // Within the workspace, the top folder. Outside it, the file's own.
  const [top = "", below] = subject.split("/");
  const folder = top === "" ? posix.dirname(subject) : top;
  if (below === undefined) return { name: `${category} ${subject}`, category, pattern: literal(subject) };
  const broad = posix.join(folder, "*");
  return {
    name: `${category} ${posix.join(folder, "/")}`,
    category,
    pattern: top === "" ? literal(subject) : broad,
    broad,
  };
}

/** A long recording's topics are kept to its end, so those that are alike are one object. */
const known = new Map<string, Topic>();

function shared(topic: Topic): Topic {
  const key = Object.values(topic).join("\0");
  if (!known.has(key)) setBounded(known, key, topic, REMEMBERED_TOPICS);
  return known.get(key) ?? topic;
}

function topicOf(judged: JudgedPart): Topic {
  const { rule, doubt } = judged;
  const topic = subjectTopic(judged);
  const name = shorten(topic.name, LONGEST_NAME);
  const obstacle = doubt ?? (rule && isExplicit(rule) ? `${nameRule(rule)} asks, on line ${rule.line}` : undefined);
  return obstacle === undefined ? { ...topic, name } : { name, category: topic.category, obstacle };
}

/** One for each kind of part that the policy asks about. Nothing, if the call would not prompt. */
export function topicsOf({ plan, judgement, wasAsked }: PlannedCall): Topic[] | undefined {
  if (judgement?.verdict !== "ask") return undefined;
  if (wasAsked !== true && whyNoOpinion(plan, judgement, { hasPrompt: true })) return undefined;
  const topics = judgement.parts
    .filter((part) => part.verdict === "ask")
    .map(topicOf)
    .map(shared);
  return [...new Map(topics.map((topic) => [topic.name, topic])).values()];
}

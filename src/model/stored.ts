// What recordings and audit logs hold, declared once: the types come from here, and so does the reading. A label that
// is missing or damaged reads as empty. What a verdict rests on is whole, or the record is not read.
import * as v from "valibot";
import { isObject, isTooDeep, type JsonObject } from "../base/json.ts";
import { ANSWERS, ARRIVALS, DECIDERS } from "./decision.ts";
import { VERDICTS } from "./verdict.ts";

export type Stored<Schema extends v.GenericSchema> = v.InferOutput<Schema>;

export function readStored<Schema extends v.GenericSchema>(schema: Schema, value: unknown): Stored<Schema> | undefined {
  const { success, output } = v.safeParse(schema, value, { abortEarly: true });
  return success ? output : undefined;
}

/** It may be absent, and is taken to be if it cannot be read. */
export const maybe = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
export const LABEL = v.fallback(v.string(), "");
const AMOUNT = v.fallback(v.number(), 0);
export const FLAG = maybe(v.boolean());
export const TEXTS = v.array(v.string());
export const JSON_OBJECT = v.custom<JsonObject>((value) => isObject(value) && !isTooDeep(value));

/** The files beneath a folder that a program goes through. Globs are matched against a file's or a folder's name. */
export const TREE = v.object({
  /** If there are any, only files that match one. */
  include: v.optional(TEXTS),
  exclude: v.optional(TEXTS),
  excludeFolders: v.optional(TEXTS),
  skipsHidden: FLAG,
  /** It skips what `.gitignore` and its kind list. */
  skipsIgnored: FLAG,
  followsLinks: FLAG,
});

/** Why this is at least `ask`, whatever the rules allow. */
const DOUBT = v.optional(v.string());

/** One thing that a call would do, in terms that belong to no agent. */
export const OPERATION = v.variant("type", [
  v.object({
    type: v.literal("command"),
    script: v.string(),
    doubt: DOUBT,
    /** Set where the script is not for a POSIX shell. */
    shell: v.optional(v.picklist(["powershell", "cmd"])),
    /** The git branch that it starts on, where a transcript says. */
    branch: maybe(v.string()),
  }),
  v.object({
    type: v.literal("path"),
    category: v.string(),
    path: v.string(),
    /** It decides which other categories' denies reach the path. */
    effect: v.picklist(["look", "read", "write", "remove", "move"]),
    /** fx's name for the tool, where a category has two. */
    tool: v.optional(v.string()),
    /** The protocol kind of this operation, where a call of another kind carries it. */
    kind: v.optional(v.string()),
    /** For a search: which of the files beneath the path it opens. */
    tree: v.optional(TREE),
  }),
  v.object({ type: v.literal("url"), url: v.string(), doubt: DOUBT }),
  /** With `isPartial`, the agent has shown only some of the arguments that make the subject. */
  v.object({ type: v.literal("named"), category: v.string(), subject: v.string(), isPartial: FLAG }),
  /** The command leaves the agent's sandbox as a matter of course, so only rules under `sandbox` itself have a say. */
  v.object({ type: v.literal("escalation"), subject: v.string() }),
  v.object({ type: v.literal("unknown"), category: v.string(), why: v.string() }),
]);

/** A permission request, as the engine sees it. */
export const CALL = v.object({
  /** The protocol's kind. A call that carries a command is always `execute`. */
  kind: v.fallback(v.string(), "other"),
  title: LABEL,
  /** The agent's own name for the tool. */
  tool: maybe(v.string()),
  /** The directory that a command runs in, if not the workspace. */
  cwd: maybe(v.string()),
  /** An earlier call may have left the shell somewhere else. */
  isCwdUnsure: FLAG,
  /** It only keeps the agent's own books: a to-do list, a tool search, starting a subagent. Its category is the tool's name. */
  isBookkeeping: FLAG,
  /** The agent wants a person's answer, not leave to act. No rule or grant gives one. */
  asksPerson: maybe(v.picklist(["question", "plan"])),
  /** The agent has put `_` for each character of an MCP tool's name that is no letter or digit. */
  isRespelt: FLAG,
  input: v.optional(JSON_OBJECT, {}),
  operations: v.pipe(v.array(OPERATION), v.nonEmpty()),
});

/** How a rule appears in JSON reports, recordings and the audit log. */
export const RULE_REFERENCE = v.object({
  category: LABEL,
  pattern: LABEL,
  file: LABEL,
  line: AMOUNT,
  /** The rule's own, if it has one. */
  reason: maybe(v.string()),
});

/** What a reviewing model was shown of one call, and what came of it. */
export const REVIEW = v.object({
  model: LABEL,
  /** Empty if the call was not sent. */
  shown: LABEL,
  /** Its own words, if it gave any. */
  reply: maybe(v.string()),
  decision: v.fallback(v.picklist(["allow", "escalate"]), "escalate"),
  reason: LABEL,
  ms: AMOUNT,
  tokens: maybe(v.object({ input: maybe(v.number()), output: maybe(v.number()) })),
});

/** How one permission request was answered. */
export const DECISION = v.object({
  sessionId: LABEL,
  toolCallId: LABEL,
  /** The request's JSON-RPC id, as JSON. */
  requestId: LABEL,
  title: LABEL,
  kind: LABEL,
  category: LABEL,
  subject: LABEL,
  arrival: maybe(v.picklist(ARRIVALS)),
  /** The policy's alone, if there was one. */
  verdict: maybe(v.picklist(VERDICTS)),
  /** No rule could have allowed the call. */
  doubted: FLAG,
  gateway: maybe(v.picklist([...VERDICTS, "outage"])),
  answer: v.picklist(ANSWERS),
  /** acp-fx had no opinion, and whatever the agent would have done happened. */
  leftToAgent: FLAG,
  by: v.picklist(DECIDERS),
  reason: LABEL,
  rule: maybe(RULE_REFERENCE),
  latencyMs: AMOUNT,
  policyHash: maybe(v.string()),
  shadow: FLAG,
  review: maybe(REVIEW),
});

/** Records from before `arrival` say these things only in the words of their reasons, which no longer change. */
export function upgradeDecision<Decision extends Stored<typeof DECISION>>(decision: Decision): Decision {
  const { arrival, verdict, rule, reason, answer, by } = decision;
  if (arrival !== undefined) return decision;
  const leftToAgent = answer === "allow_once" && (by === "outage" || reason.startsWith("no opinion"));
  const doubted = verdict === "ask" && !rule && !/no rule matches|^no opinion|^the person /.test(reason);
  return { ...decision, ...(leftToAgent && { leftToAgent }), ...(doubted && { doubted }) };
}

/** What was done to an agent so that acp-fx sees every call. */
export const OVERSIGHT = v.object({
  /** The id of the agent. */
  agent: v.string(),
  /** It sends a request for every call, also where it would not have asked. */
  madeToAsk: v.fallback(v.boolean(), false),
  /** It was given a hook that reports each call to the proxy. */
  hooked: v.fallback(v.boolean(), false),
  /** Only the hook governs it, so its modes and its own prompts are left as they are. */
  keepsModes: FLAG,
});

/** A call that is known from a transcript, where there are no frames to play again. */
export const TRANSCRIBED_CALL = v.object({
  /** The agent's id, where the call has the names that this agent gives a hook. */
  agent: maybe(v.string()),
  sessionId: LABEL,
  toolCallId: LABEL,
  call: CALL,
  /** `roots` is the checkout that the workspace is in, and `worktrees` are the others, as far as those are known. */
  place: v.object({ workspace: v.string(), home: v.string(), roots: v.optional(TEXTS), worktrees: v.optional(TEXTS) }),
  ending: v.variant("type", [
    /** With `unknown`, the source does not say whether anyone was asked. */
    v.object({ type: v.literal("ran"), approval: maybe(v.literal("unknown")) }),
    /** `agent` is the agent's own rules, hooks and checks. */
    v.object({ type: v.literal("answered"), answer: v.picklist(ANSWERS), by: v.picklist([...DECIDERS, "agent"]) }),
  ]),
});

export const FOLDER_LISTING = v.object({
  files: TEXTS,
  folders: TEXTS,
  /** Symbolic links, to anything. */
  links: TEXTS,
  /** The text of its `.gitignore`, and of its `.ignore` and `.rgignore`. */
  gitignore: v.optional(v.string()),
  ignore: v.optional(v.string()),
});

const byPath = <Answer extends v.GenericSchema>(answer: Answer) => v.array(v.strictTuple([v.string(), answer]));

/** What the disk said while a call was planned. */
export const DISK_FINDINGS = v.object({
  /** Paths, and what the disk made of them. They hold for this call alone. */
  resolved: byPath(v.string()),
  /** These hold until they are given again. A folder that is in no repository has `""`. */
  folders: v.optional(byPath(v.nullable(FOLDER_LISTING))),
  repositories: v.optional(byPath(v.string())),
  worktrees: v.optional(byPath(TEXTS)),
  branches: v.optional(byPath(TEXTS)),
});

// A request as the person sees it: what will happen, to which files, the diff, and why they are asked.

import type * as Diff from "diff";
import type { Request } from "../acp/messages.ts";
import { textContent, withId } from "../acp/messages.ts";
import { REPLACED_KEY, toolCallOf } from "../acp/permission.ts";
import type { JsonObject } from "../base/json.ts";
import { asArray, asObject, lookUp } from "../base/json.ts";
import { lazyPackage } from "../base/lazy.ts";
import { codeFence, printable, printableLines } from "../base/text.ts";
import { callFromSubject } from "../calls/written.ts";
import { titleOf } from "../decision/wording.ts";
import type { ToolCall } from "../model/call.ts";
import type { Plan } from "../plan/plan.ts";
import { judge } from "../policy/judge.ts";
import type { FileChange } from "./changes.ts";
import { changesOf, editorPath } from "./changes.ts";
import type { Session } from "./connection.ts";
import type { Guards } from "./guards.ts";

export interface Prompt {
  plan: Plan;
  session: Session;
  /** As the agent or its hook has described it. */
  toolCall: ToolCall;
  /** Why the person is asked, and what else they should know. */
  remarks: string[];
  /** Where the agent stands, if its hook has said. */
  folder?: string;
}

const diff = lazyPackage<typeof Diff>("diff");
const LONGEST_DIFFING_MS = 500;

/** Editors render content as Markdown. In a code block, a command cannot become a link or an image. */
function codeBlock(text: string): string {
  const fence = codeFence(`\`\`${text}`);
  return `${fence}\n${text}\n${fence}`;
}

function gitPatch({ operation, path, oldPath = path, oldText, newText }: FileChange): string | undefined {
  const [from, to] = [operation === "add" ? "/dev/null" : oldPath, operation === "delete" ? "/dev/null" : path];
  const options = { context: 3, timeout: LONGEST_DIFFING_MS };
  const patch = diff().createTwoFilesPatch(from, to, oldText, newText, undefined, undefined, options);
  const heading = lookUp(
    {
      add: "new file mode 100644\n",
      delete: "deleted file mode 100644\n",
      move: `rename from ${from}\nrename to ${to}\n`,
    },
    operation,
  );
  return patch && `diff --git ${oldPath} ${path}\n${heading ?? ""}${patch.slice(patch.indexOf("--- "))}`;
}

function diffItem(change: FileChange, protocolVersion: number): JsonObject {
  const { operation, path, oldPath, oldText, newText } = change;
  if (protocolVersion < 2) return { type: "diff", path, oldText: operation === "add" ? null : oldText, newText };
  const text = gitPatch(change);
  return { type: "diff", changes: [{ operation, path, oldPath }], patch: text && { format: "git_patch", text } };
}

/** The diffs come first, since some editors look no further. */
function contentOf({ options, planner, peers }: Guards, { plan, session, toolCall, folder }: Prompt): JsonObject[] {
  // What the person is shown goes into the recording too, which must not hold a file that the policy keeps secret.
  const isSecret = (path: string): boolean =>
    options.policy !== undefined &&
    judge(options.policy, planner.asWritten(callFromSubject("read", path), session)).verdict === "deny";
  const readText = (path: string): string | undefined => (isSecret(path) ? undefined : options.readText?.(path));
  const given = asArray(toolCall.content).map(asObject);
  const own = given.filter(({ type }) => type === "diff");
  // The agent knows best where its edit lands. But a diff with no old text may hide that a file is overwritten.
  const isWhole = own.some(({ oldText, patch }) => oldText || patch);
  const diffs = (isWhole ? [] : changesOf(plan, readText, folder)).map((one) => diffItem(one, peers.protocolVersion));
  return [...(diffs.length > 0 ? diffs : own), ...given.filter(({ type }) => type !== "diff")];
}

/** Some editors take the first for the first diff's file. */
function locationsOf({ plan, toolCall }: Prompt, content: JsonObject[]): JsonObject[] {
  const given = new Map(asArray(toolCall.locations).map((one) => [asObject(one).path, asObject(one)]));
  const planned = plan.call.operations.flatMap((one) => (one.type === "path" ? one.path : []));
  const paths = [...content.map(({ path }) => path), ...planned, ...given.keys()].flatMap((path) =>
    typeof path === "string" ? editorPath(path, plan.context) : [],
  );
  return [...new Set(paths)].map((path) => given.get(path) ?? { path });
}

/** The members of a permission request that say what it is about. */
export function promptMembers(guards: Guards, prompt: Prompt): JsonObject {
  const { plan, toolCall: given } = prompt;
  const title = printableLines(titleOf(plan));
  // A longer title may hold the agent's own warning.
  const ownWords =
    (given.title ?? "").length > title.length && given.kind === "execute" ? `The agent says: ${given.title}` : [];
  const remarks = codeBlock([...prompt.remarks, ownWords].flat().map(printable).join("\n"));
  const content = contentOf(guards, prompt);
  const locations = locationsOf(prompt, content);
  const toolCall = { ...given, title, locations, content: [...content, textContent(remarks)] };
  if (guards.peers.protocolVersion < 2) return { toolCall };
  return { title, description: remarks, subject: { type: "tool_call", toolCall: { ...toolCall, content } } };
}

/** The agent's own request, made clear. Its `_meta` keeps what was replaced, for whoever reads the editor's log. */
export function clarifiedText(guards: Guards, { id, method, params }: Request, prompt: Prompt): string {
  const asked = toolCallOf(params);
  const members = promptMembers(guards, { ...prompt, toolCall: { ...asked, ...prompt.toolCall } });
  const { title = null, locations = null, content = null } = asked;
  const clarified = {
    ...params,
    ...members,
    description: [members.description, params.description].filter(Boolean).join("\n\n") || undefined,
    // Version 2 can ask about what is no tool call.
    subject: asObject(params.subject).type === "tool_call" ? members.subject : params.subject,
    _meta: { ...asObject(params._meta), [REPLACED_KEY]: { title, locations, content } },
  };
  return withId(JSON.stringify({ jsonrpc: "2.0", id: 0, method, params: clarified }), id);
}

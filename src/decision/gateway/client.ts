import { appendFileSync } from "node:fs";
import { describeError } from "../../base/errors.ts";
import { asObject, asString, isOneOf, type JsonObject } from "../../base/json.ts";
import { packageVersion } from "../../base/own-files.ts";
import { VERDICTS } from "../../model/verdict.ts";
import type { Plan } from "../../plan/plan.ts";
import { post, type Reply } from "../http.ts";
import type { GatewayConfig } from "./config.ts";
import type { CallIdentity, Gateway, OutputCheck, ToolCheck } from "./gateway.ts";
import { type ToolUse, toolUsesOf } from "./tools.ts";

export const NO_CREDENTIAL = "no gateway credential: set ACP_BEARER_TOKEN, or put the key alone in ~/.acp/credentials";

/** The gateway scans no more than this, so longer output goes in pieces. */
const MAX_OUTPUT_BYTES = 204_800;
const PARALLEL_CHECKS = 8;
const DECISIONS_BY_STRICTNESS = ["deny", "outage", "ask", "allow"];

const outage = (reason: string, keyRejected?: boolean): ToolCheck => ({
  decision: "outage",
  reason,
  messages: [],
  keyRejected,
});

function readToolReply(reply: Reply, host: string): ToolCheck {
  if ("failure" in reply) return outage(`the gateway at ${host} ${reply.failure}`);
  const { status, body } = reply;
  const decision = body.decision === "step_up" ? "ask" : body.decision;
  // A 429 or a 400 can carry a refusal, and that is a verdict. Only a success can allow.
  const isVerdict = status < 300 || (status >= 400 && status < 500 && decision !== "allow");
  if (isVerdict && isOneOf(VERDICTS, decision) && decision !== "pass") {
    const link = asString(body.approval_url) ?? "";
    const reason = asString(body.reason) || `the gateway says ${decision}`;
    const messages = [body.warning, body.notice]
      .filter((message) => typeof message === "string")
      .map((text) => (text.startsWith("[ACP") ? text : `[ACP] ${text}`));
    return { decision, reason: reason.includes(link) ? reason : `${reason} ${link}`, messages };
  }
  if (status === 401 || status === 403)
    return outage(`the gateway at ${host} rejected the key (HTTP ${status}); make a new one in its console`, true);
  return outage(
    `the gateway at ${host} ${status < 300 ? "gave no decision that can be understood" : `answered HTTP ${status}`}`,
  );
}

function readOutputReply(reply: Reply, showsNotices: boolean): OutputCheck {
  if ("failure" in reply || reply.status >= 300)
    return { action: "pass", unanswered: "failure" in reply && reply.timedOut };
  const { action, reason, modified_output, tool_output, pii } = reply.body;
  const notice = showsNotices ? asString(reply.body.notice) : undefined;
  if (action === "block") return { action, reason: asString(reason) || "the gateway withheld this output", notice };
  if (action !== "redact" || asObject(pii).applied === false) return { action: "pass", notice };
  const text = asString(modified_output) ?? asString(tool_output);
  return text === undefined
    ? { action: "block", reason: "the gateway asked for a redaction and gave no text", notice }
    : { action, text, notice };
}

/** Cuts at a line break where there is one, and never inside a character. */
function splitOutput(output: string): string[] {
  const pieces: string[] = [];
  let bytes = Buffer.from(output);
  while (bytes.length > MAX_OUTPUT_BYTES) {
    let end = bytes.lastIndexOf(0x0a, MAX_OUTPUT_BYTES - 1) + 1 || MAX_OUTPUT_BYTES;
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
    pieces.push(bytes.toString("utf8", 0, end));
    bytes = bytes.subarray(end);
  }
  return [...pieces, bytes.toString()];
}

async function inGroups<T, R>(items: readonly T[], check: (item: T, index: number) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += PARALLEL_CHECKS) {
    results.push(
      ...(await Promise.all(
        items.slice(start, start + PARALLEL_CHECKS).map((item, index) => check(item, start + index)),
      )),
    );
  }
  return results;
}

export function createGateway(config: GatewayConfig, { logsLapses = true } = {}): Required<Gateway> {
  const headers = { "X-GS-Client": `acp-fx/${packageVersion()}` };
  function bodyFor(
    { sessionId, toolCallId }: CallIdentity,
    { call, cwd }: Plan,
    use: ToolUse | undefined,
    rest: JsonObject,
  ): string {
    return JSON.stringify({
      ...use,
      client_tool_name: call.tool,
      session_id: sessionId,
      call_id: toolCallId,
      cwd,
      agent_tier: config.tier,
      ...rest,
    });
  }

  /** The log that every client of this gateway shares. Failing to write it never affects the call. */
  function logLapse(tool: string | undefined, detail: string): void {
    const entry = {
      at: new Date().toISOString(),
      client: "acp-fx",
      kind: "UNGOVERNED",
      tool,
      tier: config.tier,
      detail,
    };
    try {
      if (logsLapses) appendFileSync(config.lapseLog, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    } catch {}
  }

  async function checkUse(identity: CallIdentity, plan: Plan, use: ToolUse, signal: AbortSignal): Promise<ToolCheck> {
    const body = bodyFor(identity, plan, use, {
      hook_event_name: "PreToolUse",
      capabilities: config.attended ? ["native_ask"] : undefined,
    });
    const attempt = (): Promise<Reply> =>
      signal.aborted
        ? Promise.resolve({ failure: "was not asked" })
        : post(config, { path: "/govern/tool-use", body, headers }, signal);
    const first = await attempt();
    return readToolReply("failure" in first ? await attempt() : first, config.host);
  }

  async function checkTool(identity: CallIdentity, plan: Plan, signal: AbortSignal): Promise<ToolCheck> {
    try {
      const uses = toolUsesOf(plan.call, plan.context);
      const checks = config.credential ? await inGroups(uses, (use) => checkUse(identity, plan, use, signal)) : [];
      const strictest =
        DECISIONS_BY_STRICTNESS.flatMap((decision) => checks.filter((check) => check.decision === decision))[0] ??
        outage(NO_CREDENTIAL);
      if (strictest.decision === "outage" && !signal.aborted) logLapse(uses[0]?.tool_name, strictest.reason);
      return { ...strictest, messages: [...new Set(checks.flatMap(({ messages }) => messages))] };
    } catch (error) {
      return outage(`the call could not be put to the gateway (${describeError(error)})`);
    }
  }

  async function checkOutput(identity: CallIdentity, plan: Plan, output: string): Promise<OutputCheck> {
    if (!config.credential) return { action: "pass" };
    const [use] = toolUsesOf(plan.call, plan.context);
    const pieces = splitOutput(output);
    const checks = await inGroups(pieces, async (piece) => {
      const body = bodyFor(identity, plan, use, {
        hook_event_name: "PostToolUse",
        tool_output: piece,
        capabilities: ["output_rewrite"],
      });
      return readOutputReply(
        await post(config, { path: "/govern/tool-output", body, headers }),
        config.showsOutputNotices,
      );
    });
    const notice = checks.find((check) => check.notice)?.notice;
    const block = checks.find(({ action }) => action === "block");
    if (block || checks.every(({ action }) => action === "pass"))
      return block ?? { action: "pass", notice, unanswered: checks.some(({ unanswered }) => unanswered) };
    return {
      action: "redact",
      notice,
      text: checks.map((check, index) => (check.action === "redact" ? check.text : pieces[index])).join(""),
    };
  }

  return { checkTool, checkOutput, failsClosed: config.failsClosed };
}

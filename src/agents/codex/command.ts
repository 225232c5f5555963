import { asObject, asString, canonicalJson } from "../../base/json.ts";
import { textsIn } from "../../calls/content.ts";
import { wantedPaths } from "../../calls/files.ts";
import { buildCall, readGenericCall } from "../../calls/generic.ts";
import { argumentsOf, hostOperation, widening, withOperations } from "../../calls/tools.ts";
import { type Call, describeCall, type Operation, type ToolCall } from "../../model/call.ts";

export const NETWORK_NOTE = /^\w+ access to (\S+)$/;
const QUOTED_PIECE = /'([^']*)'|"((?:[^"\\$`]|\\[\s\S])*)"|([\w@%+=:,./-]+)/gy;

/** The new adapter takes `bash -lc` off a script, but leaves its quotes on if they come in several pieces. */
function withoutEnvelopeQuotes(command: string): string {
  const pieces = [...command.matchAll(QUOTED_PIECE)];
  if (pieces.length < 2 || pieces.map(([piece]) => piece).join("") !== command) return command;
  const script = pieces
    .map(([, single, double, bare]) => single ?? bare ?? double?.replace(/\\([$`"\\])/g, "$1"))
    .join("");
  // Only such a script needs more than one piece.
  return /\s/.test(script) && /['\\^]/.test(script) ? script : command;
}

/** Only http and https get a URL. Any other protocol's host is in a note. */
function wantedHosts(toolCall: ToolCall): Operation[] {
  const { url, network_approval_context } = argumentsOf(toolCall);
  if (typeof url === "string") return [{ type: "url", url }];
  const hosts = [
    asObject(network_approval_context).host,
    ...textsIn(toolCall.content).map((text) => NETWORK_NOTE.exec(text)?.[1]),
  ];
  return hosts.filter((host) => typeof host === "string").map(hostOperation);
}

export function readPermissionsRequest(toolCall: ToolCall): Call {
  const { permissions } = argumentsOf(toolCall);
  return widening(buildCall(toolCall, []), canonicalJson(permissions), ...wantedPaths(permissions));
}

/** Codex asks about a command in order to run it outside its sandbox. */
export function readCommand(toolCall: ToolCall): Call {
  const input = argumentsOf(toolCall);
  const hosts = wantedHosts(toolCall);
  if (input.command === undefined && hosts.length > 0) return buildCall({ ...toolCall, kind: "fetch" }, hosts);
  const text = asString(input.command);
  const call = readGenericCall(
    text ? { ...toolCall, rawInput: { ...input, command: withoutEnvelopeQuotes(text) } } : toolCall,
  );
  const { subject } = describeCall(call);
  const more = input.additionalPermissions ?? input.additional_permissions;
  return more
    ? widening(call, subject, ...hosts, ...wantedPaths(more))
    : withOperations(call, ...hosts, { type: "escalation", subject });
}

// Claude's settings that refuse calls, though they are no rules. No allow lifts them.
import { asArray, asObject, asString } from "../../base/json.ts";
import { type JsonDocument, type JsonNode, membersOf, plainValue } from "../../base/jsonc.ts";
import { joined, type Meaning, type NativeRule, originOf, targetsOf } from "../rule-reader.ts";
import { LOOKING_KEYS } from "../rule-targets.ts";
import { meaningOf } from "./rule-tools.ts";

interface Surroundings {
  file: string;
  document: JsonDocument;
  /** Where `/path` starts. */
  starts: string[];
  /** The allows that `additionalDirectories` gives. */
  folders: NativeRule[];
}

/** The entries of a list, each of which is text or has it under `key`. */
const textsIn = (list: unknown, key = ""): string[] =>
  asArray(list).flatMap((item) => asString(item) ?? asString(asObject(item)[key]) ?? []);
const serverRule = (name: string): string => `mcp__${name.replace(/[^\w-]/g, "_")}`;
/** In the sandbox's settings, one slash is the root, and a relative path starts where `/path` does in a rule. */
const pathRules = (tool: string) => (paths: unknown) =>
  textsIn(paths, "path").map((path) => `${tool}(${path.replace(/^\/+/, "//").replace(/^(?![/~])(\.\/)?/, "/")})`);
const when =
  (wanted: boolean, ...rules: string[]) =>
  (value: unknown) =>
    value === wanted ? rules : [];

/** Each setting as the entries of `deny` that come to the same. */
const DENIALS: Record<string, (value: unknown) => string[]> = {
  "permissions.blockWritesOutsideWorkingDirectories": when(
    true,
    ...["Edit(**/.claude/settings*.json)", "EnterWorktree", "ExitWorktree"],
  ),
  ignorePatterns: (paths) => textsIn(paths).map((path) => `Read(${path})`),
  disabledMcpjsonServers: (names) => textsIn(names).map(serverRule),
  // A call does not show its server's command or URL.
  deniedMcpServers: (servers) =>
    asArray(servers).map((one) => textsIn([one], "serverName").map(serverRule)[0] ?? "mcp__*(some servers)"),
  disableClaudeAiConnectors: when(true, "mcp__claude_ai_*"),
  disableWorkflows: when(true, "Workflow"),
  enableWorkflows: when(false, "Workflow"),
  disableArtifact: when(true, "Artifact"),
  enableArtifact: when(false, "Artifact"),
  skillOverrides: (skills) =>
    Object.entries(asObject(skills)).flatMap(([name, use]) =>
      use === "off" || use === "user-invocable-only" ? `Skill(${name})` : [],
    ),
  "sandbox.allowUnsandboxedCommands": when(false, "Bash(dangerouslyDisableSandbox:true)"),
  "sandbox.filesystem.denyRead": pathRules("Read"),
  "sandbox.filesystem.denyWrite": pathRules("Edit"),
  "sandbox.credentials.files": pathRules("Read"),
  "sandbox.network.deniedDomains": (hosts) =>
    textsIn(hosts).map((host) => `WebFetch(domain:${host.replace(/:\d+$/, "")})`),
};

/** A repeated key counts each time. */
const nodesAt = (root: JsonNode, path: string): JsonNode[] =>
  path
    .split(".")
    .reduce(
      (nodes, name) =>
        nodes.flatMap((node) =>
          (node.type === "object" ? membersOf(node) : []).flatMap(({ key, value }) => (key === name ? value : [])),
        ),
      [root],
    );

/** Lists, each of a deny and then its exceptions. */
export function restrictionsIn({ file, document, starts, folders }: Surroundings): NativeRule[][] {
  const valuesAt = (path: string): unknown[] => nodesAt(document.root, path).map(plainValue);
  const denied = (rules: string[]): Meaning[] => rules.map((rule) => meaningOf(rule, "deny", starts));
  const rulesAt = (path: string, verdict: NativeRule["verdict"], read: (value: unknown) => Meaning[]): NativeRule[] =>
    nodesAt(document.root, path).flatMap((node) =>
      read(plainValue(node)).map((meaning) => ({ origin: originOf(file, document, node, path), verdict, ...meaning })),
    );

  /** The additional directories are not outside. What is not allowed there is asked about. */
  function outside(setting: string, keys: string[]): NativeRule[] {
    const block = rulesAt(`permissions.${setting}`, "deny", (isOn) =>
      isOn === true ? [{ targets: targetsOf(keys, ["/*"]) }] : [],
    );
    const exceptions = folders.map((folder): NativeRule => {
      const isAllowed = folder.targets.some(({ key }) => keys.includes(key));
      const patterns = folder.targets.slice(0, 1).map(({ pattern }) => pattern);
      return { ...folder, verdict: isAllowed ? "allow" : "ask", targets: targetsOf(keys, patterns) };
    });
    return block.length > 0 ? [...block, ...exceptions] : [];
  }

  /** Being on such a list allows nothing. */
  function onlyListed(path: string, all: string, listed: string[], isOn: (value: unknown) => boolean): NativeRule[] {
    const named = joined(listed.map((rule) => meaningOf(rule, "allow", starts)));
    return [
      ...rulesAt(path, "deny", (value) => (isOn(value) ? denied([all]) : [])),
      ...rulesAt(path, "ask", (value) => (isOn(value) ? [named] : [])),
    ];
  }
  const servers = valuesAt("allowedMcpServers").flatMap((list) => textsIn(list, "serverName").map(serverRule));
  const hosts = [
    ...valuesAt("sandbox.network.allowedDomains").flatMap((list) =>
      textsIn(list).map((host) => `WebFetch(domain:${host})`),
    ),
    ...valuesAt("permissions.allow").flatMap((list) => textsIn(list).filter((rule) => rule.startsWith("WebFetch("))),
  ];
  return [
    Object.entries(DENIALS).flatMap(([path, read]) => rulesAt(path, "deny", (value) => denied(read(value)))),
    outside("blockReadsOutsideWorkingDirectories", LOOKING_KEYS),
    outside("blockWritesOutsideWorkingDirectories", ["edit"]),
    onlyListed("allowedMcpServers", "mcp__*", servers, Array.isArray),
    ...["strictAllowlist", "allowManagedDomainsOnly"].map((name) =>
      onlyListed(`sandbox.network.${name}`, "WebFetch", hosts, (isOn) => isOn === true),
    ),
  ];
}

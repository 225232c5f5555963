// Claude's settings. A deny beats an ask, and an ask an allow, however specific each is.

import { basename, dirname, resolve } from "node:path";
import { isOneOf, lookUp } from "../../base/json.ts";
import { type JsonDocument, type JsonNode, type Member, memberNamed, membersOf } from "../../base/jsonc.ts";
import { likelyName, words } from "../../base/text.ts";
import { VERDICTS } from "../../model/verdict.ts";
import { compile, glob, hasWildcard, matches } from "../../pattern/pattern.ts";
import {
  type ImportMachine,
  type NativeRule,
  type Origin,
  originOf,
  type RuleReader,
  targetsOf,
  unread,
} from "../rule-reader.ts";
import { builtIn, FILE_KEYS, fromHome, LOOKING_KEYS } from "../rule-targets.ts";
import { parseSettings } from "../settings-file.ts";
import { settingsFolder } from "./launch.ts";
import { restrictionsIn } from "./rule-settings.ts";
import { meaningOf } from "./rule-tools.ts";

/** Claude asks before it changes these, at any depth, whatever the rules allow. */
const PROTECTED = words(`.git/** .config/git/** .claude* .vscode/** .idea/** .husky/** .cargo/** .devcontainer* .yarn*
  .mvn/** .gitconfig .gitmodules .bash* .zsh* .zprofile .zlog* .profile .envrc .npmrc .pnp* .bazel* .ripgreprc .mcp.json
  .pre-commit-config.yaml lefthook* .lefthook* bunfig.toml .bunfig.toml gradle-wrapper.properties
  maven-wrapper.properties pyrightconfig.json`).map((name) => `**/${name}`);
const CHANGING_KEYS = ["edit", "delete_file"];
/** The programs whose paths Claude checks. */
const WRITERS = words("cp mv rm rmdir touch mkdir sed tee");

const UNREAD: Record<string, string> = {
  sandbox: "Claude's sandbox stays with Claude. Only the files and hosts that it denies become rules",
  hooks: "a hook is a program, and stays with Claude",
  disallowedTools: 'it is a flag, and no setting. List the tools under "deny"',
};

interface Settings {
  file: string;
  document: JsonDocument;
  permissions: Member[];
}

/** Every string in a list under this key. A repeated key counts each time, so that no deny is lost. */
function entriesOf({ file, document, permissions }: Settings, key: string): (Origin & { value: string })[] {
  const example = `Write it as "${key}": ["${key === "additionalDirectories" ? "~/docs" : "Bash(npm test)"}"]`;
  const lists = permissions.filter((member) => member.key === key && member.value.type !== "null");
  return lists.flatMap(({ value: list }) => {
    if (list.type !== "array") document.fail(list, `"${key}" needs a list. ${example}`);
    return (list.children ?? []).map((node: JsonNode) => {
      if (node.type !== "string") document.fail(node, `${document.quote(node)} is not text. ${example}`);
      return { ...originOf(file, document, node, `${key} ${node.value.trim()}`), value: node.value.trim() };
    });
  });
}

function refuseSlips({ document, permissions }: Settings): void {
  for (const { key, keyNode } of membersOf(document.root)) {
    if (isOneOf(VERDICTS, key)) document.fail(keyNode, `Claude ignores "${key}" here. Move it into "permissions"`);
    if (key !== "permissions" && likelyName(key, ["permissions"]))
      document.fail(keyNode, `Claude ignores "${key}", and the rules in it. Move them into "permissions"`);
  }
  for (const { key, keyNode } of permissions) {
    const likely = isOneOf(VERDICTS, key) ? undefined : likelyName(key, VERDICTS);
    if (likely) document.fail(keyNode, `Claude ignores "${key}", and the rules in it. Rename it to "${likely}"`);
  }
}

/** Where `/path` starts: in the project for its own settings, and beside the user's. A copy could be either. */
function startsOf(file: string, machine: ImportMachine): string[] {
  const { home, cwd } = machine;
  const folder = dirname(resolve(cwd, file));
  const usersFolder = settingsFolder(machine);
  const beside = `${fromHome(usersFolder, home)}/`;
  if (folder === resolve(usersFolder)) return [beside];
  return basename(folder) === ".claude" || folder === cwd ? [""] : ["", beside];
}

function directoryRules(settings: Settings, keys: string[], { cwd, home }: ImportMachine): NativeRule[] {
  return entriesOf(settings, "additionalDirectories").map(({ value, ...origin }) => {
    if (value === "" || hasWildcard(value)) return unread(origin, "it is not the path of one folder");
    const folder = /^(~|[a-z]:)/i.test(value) ? value.replace(/[\\/]$/, "") : fromHome(resolve(cwd, value), home);
    return { origin, verdict: "allow", targets: targetsOf(keys, [`${folder}/**`]) };
  });
}

function modeRules(mode: string, origin: Origin): NativeRule[] {
  if (mode === "default" || mode === "manual" || mode === "dontAsk") return [];
  if (mode === "acceptEdits") return [{ origin, verdict: "allow", targets: targetsOf(["edit"], ["**"]) }];
  if (mode === "plan")
    return [{ origin, verdict: "ask", targets: targetsOf(["edit"]), session: "until a plan is approved" }];
  return [unread(origin, "a policy has no modes, so what no rule decides is asked about")];
}

const startsWriter = (pattern: string): boolean =>
  WRITERS.some((program) => matches(compile(glob(pattern.replace(/ .*/s, ""))), program));

const mayWrite = ({ verdict, targets }: NativeRule): boolean =>
  verdict === "allow" &&
  targets.some(
    ({ key, pattern }) => key === "edit" || key === "write_file" || (key === "bash" && startsWriter(pattern)),
  );

export const ruleReader: RuleReader = {
  id: "claude",
  name: "Claude Code settings",

  recognises({ file, document }) {
    if (!document) return false;
    const permissions = memberNamed(document.root, "permissions");
    const isNamed =
      /claude-code-settings/.test(memberNamed(document.root, "$schema")?.value) ||
      basename(dirname(resolve(file))) === ".claude";
    return permissions
      ? membersOf(permissions).every(({ key }) => key !== "bash")
      : isNamed && !memberNamed(document.root, "permission");
  },

  read({ file, text }, machine) {
    const document = parseSettings(text, file);
    const members = membersOf(document.root);
    const sections = members.filter(({ key, value }) => key === "permissions" && value.type !== "null");
    for (const { value } of sections)
      if (value.type !== "object")
        document.fail(value, '"permissions" needs an object. Write it as {"allow": ["Bash(npm test)"]}');
    const settings = { file, document, permissions: sections.flatMap(({ value }) => membersOf(value)) };
    refuseSlips(settings);

    const modeNode = settings.permissions.findLast(({ key }) => key === "defaultMode")?.value;
    const mode = String(modeNode?.value ?? "default").trim();
    const modeOrigin = originOf(file, document, modeNode ?? document.root, `defaultMode ${mode}`);
    const starts = startsOf(file, machine);
    const rules = VERDICTS.flatMap((verdict) =>
      entriesOf(settings, verdict).map(
        ({ value, ...origin }): NativeRule => ({ origin, verdict, ...meaningOf(value, verdict, starts) }),
      ),
    );
    const folderKeys = mode === "acceptEdits" ? [...LOOKING_KEYS, "edit"] : LOOKING_KEYS;
    const folders = directoryRules(settings, folderKeys, machine);
    rules.push(...modeRules(mode, modeOrigin), ...folders);
    if (rules.some(mayWrite))
      rules.push(
        builtIn(file, "Claude asks before it changes the files that configure tools", "ask", CHANGING_KEYS, PROTECTED),
      );
    for (const { key, keyNode } of members) {
      const why = lookUp(UNREAD, key);
      if (why) rules.push(unread(originOf(file, document, keyNode, key), why));
    }

    const defaults = [
      builtIn(file, "Claude looks at files unasked", "allow", LOOKING_KEYS),
      builtIn(file, "Claude asks outside the workspace", "ask", FILE_KEYS, ["/*"]),
    ];
    const lists = restrictionsIn({ file, document, starts, folders });
    const isSoleAllower = memberNamed(document.root, "allowManagedPermissionRulesOnly")?.value === true;
    if (mode !== "dontAsk") return { unordered: rules, lists, defaults, isSoleAllower };
    const refusing = (rule: NativeRule): NativeRule => (rule.verdict === "ask" ? { ...rule, verdict: "deny" } : rule);
    const refuseAll: NativeRule = { origin: modeOrigin, verdict: "deny", targets: targetsOf(["*"]) };
    return {
      unordered: rules.map(refusing),
      lists: lists.map((list) => list.map(refusing)),
      defaults: [refuseAll, ...defaults.map(refusing)],
      isSoleAllower,
    };
  },
};

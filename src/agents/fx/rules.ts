// fx's settings, and our own policies, which share a grammar.
import { basename, dirname, resolve } from "node:path";
import { memberNamed, membersOf, parseDocument } from "../../base/jsonc.ts";
import { parsePolicyFile } from "../../policy/parse.ts";
import { nameRule, type Rule } from "../../policy/rules.ts";
import { type NativeRule, type RuleReader, unread } from "../rule-reader.ts";

function carriedOver(rule: Rule): NativeRule {
  const { key, pattern, workspace, exact, verdict, reason, file, line } = rule;
  const origin = { file, line, written: `${nameRule(rule)}: ${verdict}` };
  return { origin, verdict, reason, targets: [{ key, pattern, workspace, exact }] };
}

/** In fx, a workspace's rules replace the global ones. Ours come after them, so there no global rule may allow. */
function replacing(workspace: string, globals: readonly Rule[]): NativeRule[] {
  const firstAllow = globals.findIndex(({ verdict }) => verdict === "allow");
  return globals.slice(firstAllow === -1 ? globals.length : firstAllow).map((rule) => {
    const restated = carriedOver({ ...rule, workspace });
    if (rule.verdict !== "allow") return restated;
    const written = `${restated.origin.written}, which fx replaces in this workspace`;
    return { ...restated, origin: { ...restated.origin, written }, verdict: "ask" };
  });
}

export const ruleReader: RuleReader = {
  id: "fx",
  name: "fx settings, or a policy",
  isFallback: true,
  recognises: ({ document }) =>
    document !== undefined &&
    membersOf(document.root).some(({ key }) => /^(permissions?|workspaces|exact|permission_mode)$/.test(key)),

  read({ file, text }, { cwd }) {
    const { rules, warnings } = parsePolicyFile(text, file);
    const isSettings =
      basename(dirname(resolve(cwd, file))) === ".fx" || memberNamed(parseDocument(text, file).root, "permission_mode");
    const globals = rules.filter(({ workspace, exact }) => !workspace && !exact);
    const roots = new Set(isSettings ? rules.flatMap(({ workspace }) => workspace ?? []) : []);
    const ignored = warnings.filter(
      ({ code, line }) => code !== "repeated-key" && !rules.some((rule) => rule.line === line),
    );
    return {
      unordered: ignored.map(({ line, message }) =>
        unread({ file, line, written: "a key" }, message.replace(/\.$/, "")),
      ),
      lists: [
        [
          ...globals.map(carriedOver),
          ...[...roots].flatMap((root) => replacing(root, globals)),
          ...rules.filter(({ workspace, exact }) => workspace || exact).map(carriedOver),
        ],
      ],
      isPolicy: true,
      isLocked: rules.some(({ isLocked }) => isLocked),
    };
  },
};

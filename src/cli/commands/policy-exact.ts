import { planCall } from "../../agents/planning.ts";
import { rememberRule, revokeRule } from "../../authoring/remember.ts";
import { InputError } from "../../base/errors.ts";
import { isObject, tryParseJson } from "../../base/json.ts";
import { printable } from "../../base/text.ts";
import { readTextFile, withLock, writeTextFile } from "../../base/text-file.ts";
import { callOfExactRule } from "../../policy/exact.ts";
import { judge } from "../../policy/judge.ts";
import { POLICY_LIMITS, parsePolicyFile } from "../../policy/parse.ts";
import { EXIT, print, say } from "../io.ts";
import { placeFrom } from "../policies.ts";

function edit<T extends { text: string }>(file: string, change: (text: string) => T): Promise<T> {
  return withLock(file, () => {
    const { text, encoding } = readTextFile(file, POLICY_LIMITS.fileMiB);
    const changed = change(text);
    if (Buffer.byteLength(changed.text) > POLICY_LIMITS.fileMiB * 2 ** 20) {
      throw new InputError(
        `${file}: this would take it over the limit of ${POLICY_LIMITS.fileMiB} MiB, so nothing was written. Revoke some rules first.`,
      );
    }
    writeTextFile(file, { text: changed.text, encoding });
    return changed;
  });
}

export async function remember(
  action: "allow" | "deny",
  tool: string,
  json: string,
  { policy, cwd }: { policy: string; cwd?: string },
): Promise<number> {
  const input = tryParseJson(json);
  if (!isObject(input))
    throw new InputError(
      `the arguments are not a JSON object. Quote them for the shell, as in '{"command": "npm test"}'.`,
    );
  const { id, text } = await edit(policy, (before) =>
    rememberRule(before, policy, { action, tool, arguments: input, cwd }),
  );
  await print(`${id}\n`);
  say(`remembered in ${policy}. To undo: acp-fx policy revoke ${id} --policy ${policy}`);
  const { verdict, reason } = judge(
    { layers: [parsePolicyFile(text, policy)] },
    planCall(callOfExactRule({ tool, input, cwd }), placeFrom({})),
  );
  if (verdict !== action) say(`warning: the call still gets ${verdict}, which an exact allow does not lift: ${reason}`);
  return EXIT.ok;
}

export async function revoke(id: string, { policy }: { policy: string }): Promise<number> {
  await edit(policy, (before) => ({ text: revokeRule(before, policy, id) }));
  await print(`${printable(`Revoked ${id} from ${policy}.`)}\n`);
  return EXIT.ok;
}

// rtk runs the command that follows it, and shortens the output. A few of its subcommands are its own.

import { each, joined, reader, running, SETTINGS, valuesOf, withVersion } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const OWN = "-v|--verbose -u|--ultra-compact --skip-env";

/** The words may be joined and given to a shell, which changes nothing if they are plain. */
function inspectJoined(invocation: Invocation): Inspection {
  const { operands } = invocation;
  const isPlain =
    operands.every(({ template }) => /^[\w./:=@+,-]+$/.test(template)) && !operands[0]?.text.includes("=");
  const scripts = valuesOf(invocation, "-c");
  return isPlain ? running(operands, scripts) : running([], [...scripts, joined(operands)]);
}

const JOINING: ProgramRecord = { options: `${OWN} -c|--command=`, runs: { as: "harmless" }, inspect: inspectJoined };

export const RTK: Records = {
  rtk: withVersion("-V|--version", {
    options: OWN,
    runs: { as: "harmless", mayBeNamed: true },
    subcommands: {
      ...each("err test summary run", JOINING),
      // It splits a single word, and leaves several as they are.
      proxy: {
        ...JOINING,
        inspect: (invocation) => (invocation.operands.length === 1 ? inspectJoined(invocation) : {}),
      },
      read: reader("-l|--level= -m|--max-lines= --tail-lines= -n|--line-numbers"),
      json: reader("-d|--depth= --keys-only"),
      ...each("log smart", reader("")),
      ...each("init config trust untrust hook gain discover learn telemetry", { does: SETTINGS }),
    },
    examples: { looking: ["rtk read README.md"], acting: ["rtk init"] },
  }),
};

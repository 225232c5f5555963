// ssh, which joins its words into shell text for another machine.

import { joined, NETWORK, running, valuesOf, without, withVersion } from "./_helpers.ts";
import type { Inspection, Invocation, Records } from "./_record.ts";
import { sending } from "./_sending.ts";

const COMMAND_SETTING = /^\s*(Proxy|Local|Remote|KnownHosts)Command[\s=]+/i;

function inspectSsh(invocation: Invocation): Inspection {
  const command = invocation.operands.slice(1);
  const settings = valuesOf(invocation, "-o").filter(({ text }) => COMMAND_SETTING.test(text));
  const scripts = settings.map((word) => without(word, COMMAND_SETTING));
  return {
    ...running([], command.length > 0 ? [...scripts, joined(command)] : scripts),
    unknown: valuesOf(invocation, "-i -F"),
  };
}

export const SSH: Records = {
  ssh: withVersion("-V", {
    options: `-4 -6 -A -a -C -f -G -g -K -k -M -N -n -q -s -T -t -v -X -x -Y -y -B= -b= -c= -D= -e= -F= -I= -i= -J= -L= -l= -m=
      -O= -o= -P= -p= -Q= -R= -S= -W= -w=`,
    fileOptions: { write: "-E=" },
    operands: "text...",
    does: NETWORK,
    runs: { as: "runner", after: 1, joins: true, elsewhere: true },
    inspect: inspectSsh,
    classify: ({ operands }, { isFed }) => sending(isFed && "its input", operands.slice(0, 1)),
  }),
};

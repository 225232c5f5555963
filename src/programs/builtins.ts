// The shell's own commands that print or test something.
import { each, givenComputed, uses } from "./_helpers.ts";
import type { Inspection, Invocation, ProgramRecord, Records } from "./_record.ts";

const SETS = "may set a variable";

const TEXT: ProgramRecord = { syntax: "text", operands: "text...", looks: true };

function inspectPrintf({ operands }: Invocation): Inspection {
  const [format, ...values] = operands;
  if (format?.text.startsWith("-v")) return { does: "sets a variable" };
  if (!format || (values.length === 0 && !format.splits && /^[^\0]/.test(format.template))) return {};
  if (format.computed) return { does: `${givenComputed(format)} and ${SETS}` };
  const conversions = format.text.replaceAll("%%", "").match(/%[-+ #'\d.*$hlLjzt]*./g) ?? [];
  // zsh works out a number's argument as arithmetic, which can assign.
  const calculates =
    conversions.some((one) => /[^sbqc]$|\*/.test(one)) &&
    values.some(({ template }) => /^[\w\s(]+(\[|[-+*/]?=)/.test(template));
  return calculates || conversions.some((one) => one.endsWith("n")) ? { does: SETS } : {};
}

function inspectTest({ operands }: Invocation): Inspection {
  const textAt = (at: number): string => operands[at]?.text ?? "";
  const files = operands.filter(
    (_, at) => /^-([bcdefghkprsuwxGLNOS]|nt|ot|ef)$/.test(textAt(at - 1)) || /^-(nt|ot|ef)$/.test(textAt(at + 1)),
  );
  // The shell works out the subscript of a name that it is asked about, and that can run a command.
  const asks = operands.some(({ text }, at) => /^-[vR]$/.test(text) && !/^\w+$/.test(textAt(at + 1)));
  return { files: uses("list", files), does: asks ? "may run a command in a subscript" : undefined };
}

export const BUILTINS: Records = {
  echo: { ...TEXT, examples: { looking: ["echo -n --- done", 'echo "$name"'] } },
  printf: {
    ...TEXT,
    activeOptions: { "sets a variable": "-v=" },
    inspect: inspectPrintf,
    examples: {
      looking: ["printf '%s\\n' \"$name\"", "printf '--- %d ---\\n' 5", 'printf "name: $name"'],
      acting: ["printf -v PATH %s .", "printf %n PATH", "printf %d PATH=5", 'printf "$format" PATH'],
    },
  },
  ...each("true false :", { ...TEXT, examples: { looking: ["true"] } }),
  pwd: {
    options: "-L|--logical -P|--physical",
    operands: "text...",
    looks: true,
    printsFolder: { "": "." },
    examples: { looking: ["pwd -P"] },
  },
  cd: { options: "-L -P -e", operands: "list...", looks: true, examples: { looking: ["cd src"] } },
  ...each("test [", {
    ...TEXT,
    inspect: inspectTest,
    examples: { looking: ["test -f README.md", '[ -n "$name" ]'], acting: ["test -v 'a[$(id)]'"] },
  }),
  expr: { ...TEXT, examples: { looking: ["expr 1 + 2"] } },
  seq: { ...TEXT, examples: { looking: ["seq -w 1 10"] } },
  sleep: { ...TEXT, examples: { looking: ["sleep 0.01"] } },
};

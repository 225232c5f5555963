import { CREDENTIAL_VARIABLES } from "../decision/gateway/config.ts";

export interface Launch {
  argv: string[];
  environment: NodeJS.ProcessEnv;
  /** What was changed, for stderr. */
  note?: string;
  /** fx will start in a mode in which it does not ask. */
  leavesFxSilent: boolean;
}

const MODE = "FX_PERMISSION_MODE";
const YOLO_IN_ARGV = /\bFX_PERMISSION_MODE=(["']?)\s*yolo\s*\1/gi;

/** Without FX_PERMISSION_MODE=ask, fx sends no permission request at all. */
export function prepareLaunch(
  argv: string[],
  inherited: NodeJS.ProcessEnv,
  flags: { keepMode?: boolean; governs: boolean },
): Launch {
  const environment = Object.fromEntries(
    Object.entries(inherited).filter(([name]) => !CREDENTIAL_VARIABLES.includes(name)),
  );
  const mode = inherited[MODE]?.trim().toLowerCase();
  // `env FX_PERMISSION_MODE=yolo fx acp` would put it back.
  const safeArgv = flags.governs ? argv.map((word) => word.replace(YOLO_IN_ARGV, `${MODE}=ask`)) : argv;
  const blocksYolo = flags.governs && (mode === "yolo" || safeArgv.some((word, index) => word !== argv[index]));
  if (flags.keepMode && !blocksYolo) return { argv, environment, leavesFxSilent: mode !== "ask" };

  const note = blocksYolo
    ? `${MODE}=yolo would bypass every rule, so the agent gets ${MODE}=ask`
    : `set ${MODE}=ask, without which fx sends no permission requests (--keep-mode leaves it alone)`;
  return { argv: safeArgv, environment: { ...environment, [MODE]: "ask" }, note, leavesFxSilent: false };
}

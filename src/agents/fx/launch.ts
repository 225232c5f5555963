import type { Launch, LaunchFlags, PreparedLaunch } from "../dialect.ts";

const MODE = "FX_PERMISSION_MODE";
const YOLO_IN_ARGV = /\bFX_PERMISSION_MODE=(["']?)\s*yolo\s*\1/gi;

/** Without FX_PERMISSION_MODE=ask, fx sends no permission request at all. */
export function prepareLaunch({ argv, environment }: Launch, { keepMode, governs }: LaunchFlags): PreparedLaunch {
  const mode = environment[MODE]?.trim().toLowerCase();
  // `env FX_PERMISSION_MODE=yolo fx acp` would put it back.
  const safeArgv = governs ? argv.map((word) => word.replace(YOLO_IN_ARGV, `${MODE}=ask`)) : argv;
  const blocksYolo = governs && (mode === "yolo" || safeArgv.some((word, index) => word !== argv[index]));
  if (keepMode && !blocksYolo) {
    const silent = `with --keep-mode and no ${MODE}=ask, fx sends no permission requests`;
    return { argv, environment, whyUngoverned: mode === "ask" ? undefined : silent };
  }
  const note = blocksYolo
    ? `${MODE}=yolo would bypass every rule, so the agent gets ${MODE}=ask`
    : `set ${MODE}=ask, without which fx sends no permission requests (--keep-mode leaves it alone)`;
  return { argv: safeArgv, environment: { ...environment, [MODE]: "ask" }, note };
}

export const NO_REQUESTS = {
  why: `fx sends none unless it starts with ${MODE}=ask, and stays in its ask mode. \`acp-fx record\` sets that, unless given --keep-mode.`,
  mend: `set ${MODE}=ask`,
};

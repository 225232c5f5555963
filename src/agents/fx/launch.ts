import type { Launch, LaunchFlags, PreparedLaunch } from "../dialect.ts";

const MODE = "FX_PERMISSION_MODE";
const NAMES_FX = /(^|[\\/])fx(\.exe)?$/;
const YOLO = /^(yolo|full[- ]access)$/;
const YOLO_IN_ARGV = /\bFX_PERMISSION_MODE=(["']?)\s*(?:yolo|full(?:-|\\? )access)(?:\s*\1(?<=["'])|\1)/gi;

/** Without FX_PERMISSION_MODE=ask, fx sends no permission request at all. */
export function prepareLaunch(
  { argv, environment }: Launch,
  { keepMode, shadow, governs }: LaunchFlags,
): PreparedLaunch {
  const mode = environment[MODE]?.trim().toLowerCase() ?? "";
  // `env FX_PERMISSION_MODE=yolo fx acp` would put it back.
  const safeArgv = governs ? argv.map((word) => word.replace(YOLO_IN_ARGV, `${MODE}=ask`)) : argv;
  const blocksYolo = governs && (YOLO.test(mode) || safeArgv.some((word, index) => word !== argv[index]));
  if ((keepMode || shadow) && !blocksYolo) {
    const silent = `with ${keepMode ? "--keep-mode" : "--shadow"} and no ${MODE}=ask, fx sends no permission requests`;
    return { argv, environment, whyUngoverned: mode === "ask" ? undefined : silent };
  }
  const asking = { argv: safeArgv, environment: { ...environment, [MODE]: "ask" } };
  if (blocksYolo)
    return { ...asking, note: `${MODE}=yolo, or full-access, would bypass every rule, so the agent gets ${MODE}=ask` };
  const note = `set ${MODE}=ask, without which fx sends no permission requests (--keep-mode leaves it alone)`;
  return argv.some((word) => NAMES_FX.test(word)) ? { ...asking, note } : { ...asking, noteIfStarted: note };
}

export const NO_REQUESTS = `fx sends none unless it starts with ${MODE}=ask, and stays in its ask mode. \`acp-fx record\` sets that, unless given --keep-mode or --shadow.`;

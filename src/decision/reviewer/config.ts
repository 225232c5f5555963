import { InputError } from "../../base/errors.ts";
import { baseOf, fitsHeader, readSafeUrl, type Server } from "../http.ts";

export const REVIEWER_KEY_VARIABLE = "ACP_FX_REVIEWER_KEY";

const DEFAULT_TIMEOUT_SECONDS = 15;
const LONGEST_TIMEOUT_SECONDS = 600;

export interface ReviewerFlags {
  reviewer?: string;
  reviewerModel?: string;
  reviewerTimeout?: string;
}

export interface ReviewerConfig extends Server {
  model: string;
  host: string;
  /** Some providers name their API's version there. */
  query: string;
}

function readTimeoutMs(text: string | undefined): number {
  const seconds = Number(text ?? DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS) return Math.ceil(seconds * 1000);
  throw new InputError(`--reviewer-timeout is "${text}". Give seconds, up to ${LONGEST_TIMEOUT_SECONDS}, such as 30.`);
}

/** Neither the URL nor the key is echoed in an error. */
export function readReviewerConfig(flags: ReviewerFlags, environment: NodeJS.ProcessEnv): ReviewerConfig {
  const url = readSafeUrl(flags.reviewer ?? "");
  if (!url)
    throw new InputError(
      "--reviewer needs the base URL of an OpenAI-compatible API: https, or http on loopback, with no user name in it.",
    );
  const model = flags.reviewerModel?.trim();
  if (!model) throw new InputError("--reviewer needs a model. Add --reviewer-model NAME.");
  const credential = environment[REVIEWER_KEY_VARIABLE]?.trim() || undefined;
  if (credential && !fitsHeader(credential))
    throw new InputError(
      `${REVIEWER_KEY_VARIABLE} holds a space or a character that no key has. Set it to the key alone.`,
    );
  return {
    base: baseOf(url).replace(/\/chat\/completions$/, ""),
    query: url.search,
    host: url.host,
    model,
    credential,
    timeoutMs: readTimeoutMs(flags.reviewerTimeout),
  };
}

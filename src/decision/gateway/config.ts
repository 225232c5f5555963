import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, orNothing } from "../../base/errors.ts";
import { baseOf, fitsHeader, isLoopback, readSafeUrl, type Server } from "../http.ts";

export const CREDENTIAL_VARIABLES = ["ACP_BEARER_TOKEN", "ACP_API_KEY"];

const DEFAULT_BASE = "https://govern.agenticcontrolplane.com";
const DEFAULT_TIMEOUT_MS = 4000;
const SERVICE_DOMAIN = /(^|\.)agenticcontrolplane\.com$/;
const TIERS = ["interactive", "subagent", "background", "api"];

export interface GatewayConfig extends Server {
  host: string;
  /** It is neither the service nor this machine, and nobody has said that it is self-hosted. */
  isUnexpectedHost: boolean;
  tier: string;
  attended: boolean;
  failsClosed: boolean;
  showsOutputNotices: boolean;
  lapseLog: string;
}

type Environment = Record<string, string | undefined>;

const readSetting = (home: string, name: string): string | undefined =>
  orNothing(() => readFileSync(join(home, ".acp", name), "utf8").trim());

/** The value is never echoed: it may hold a key. */
function readBase(environment: Environment): URL {
  const name = ["ACP_GOVERN_BASE", "ACP_API_BASE"].find((variable) => environment[variable]?.trim());
  const text = name ? (environment[name] ?? "").trim() : DEFAULT_BASE;
  const url = readSafeUrl(text);
  if (!url) {
    throw new InputError(
      `${name} is not a usable gateway address. Give an https URL, or http on loopback, with no user name in it.`,
    );
  }
  return url;
}

function readTimeout({ ACP_CHECK_TIMEOUT_MS: text }: Environment): number {
  if (!text?.trim()) return DEFAULT_TIMEOUT_MS;
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new InputError(`ACP_CHECK_TIMEOUT_MS is "${text}". Give a whole number of milliseconds, such as 4000.`);
}

export function readGatewayConfig(environment: Environment, home: string, unattended: boolean): GatewayConfig {
  const url = readBase(environment);
  const candidates = [
    ...CREDENTIAL_VARIABLES.map((name) => environment[name]?.trim()),
    readSetting(home, "credentials"),
    readSetting(home, "proxy-key"),
  ];
  const credential = candidates.find(Boolean);
  const failMode = [environment.ACP_FAIL_MODE, readSetting(home, "failmode")].find(
    (mode) => mode === "open" || mode === "closed",
  );
  return {
    base: baseOf(url),
    host: url.host,
    isUnexpectedHost: !SERVICE_DOMAIN.test(url.hostname) && !isLoopback(url) && environment.ACP_SELF_HOST !== "1",
    credential: credential && fitsHeader(credential) ? credential : undefined,
    timeoutMs: readTimeout(environment),
    tier: unattended ? "background" : (TIERS.find((tier) => tier === environment.ACP_AGENT_TIER) ?? "interactive"),
    attended: !unattended,
    failsClosed: failMode === "closed",
    showsOutputNotices: !/^(off|0|false)$/i.test(environment.ACP_SHADOW ?? ""),
    lapseLog: join(home, ".acp", "lapse.log"),
  };
}

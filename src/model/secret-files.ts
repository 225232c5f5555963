// What `@secrets` stands for.

import { words } from "../base/text.ts";
import { isWithin } from "./place.ts";

export const SECRETS = "@secrets";

const ANYWHERE = words(`*.env **/.env.* **/.envrc **/.dev.vars *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.tfstate
  *.tfstate.backup *.kubeconfig **/id_rsa **/id_dsa **/id_ecdsa **/id_ed25519 **/.npmrc **/.pypirc **/.netrc **/.pgpass
  **/.my.cnf **/.htpasswd **/.git-credentials **/.vault-token *credentials.json **/service?account*.json *-service-account.json **/client_secret*.json`);
const AT_HOME = words(`.ssh/** .gnupg/** .aws/** .azure/** .kube/** .oci/** .acp/** .password-store/** .config/gcloud/**
  .config/gh/** .config/glab-cli/** .config/doctl/** .config/sops/** .config/rclone/** .docker/config.json .cargo/credentials*
  .gem/credentials .terraform.d/credentials* .m2/settings.xml .gradle/gradle.properties .s3cfg .codex/auth.json
  .gemini/oauth_creds.json .local/share/opencode/auth.json .local/share/keyrings/** Library/Keychains/**`);
const OF_SYSTEM = words(
  "/etc/shadow /etc/gshadow /etc/ssh/*_key /etc/ssl/private/** /proc/*/environ /run/secrets/** /var/run/secrets/**",
);

export const SECRET_FILES = [...ANYWHERE, ...AT_HOME.map((path) => `~/${path}`), ...OF_SYSTEM];

export const TEMPLATE_ENDINGS = words("example sample template tmpl tpl dist defaults schema");
const TEMPLATE = `(.*[._-])?(${TEMPLATE_ENDINGS.join("|")})(\\.(env|json))?`;
const CERTIFICATE =
  "(.*[._-])?(ca|cacerts?|bundle|certs?|certificates?|crt|(full)?chain|roots?|pub|pubkey|public([._-]?key)?)\\.pem";
const PUBLIC = new RegExp(
  `/(${TEMPLATE}|(?![^/]*priv)${CERTIFICATE}|.*\\.pub)$|^/etc/ssl/certs/`.replaceAll(".*", "[^/]*"),
  "i",
);

const anyOf = (patterns: string[]): string =>
  patterns
    .flatMap((pattern) => [...new Set([pattern, pattern.toLowerCase()])])
    .map((pattern) =>
      pattern
        .replace("**/", "")
        .replaceAll(".", "\\.")
        .replaceAll("?", ".")
        .replace(/\/\*\*$|\*/g, (stars) => (stars === "*" ? "[^/]*" : "(/.*)?")),
    )
    .join("|");
const ENDINGS = ANYWHERE.flatMap((pattern) => /^\*([^*].*)/.exec(pattern)?.[1] ?? []);
const NAMES = ANYWHERE.filter((pattern) => pattern.startsWith("**/"));
const SECRET_NAME = new RegExp(`(${anyOf(ENDINGS)}|^(${anyOf(NAMES)}))$`, "s");
const SECRET_PLACE = new RegExp(`^(~/(${anyOf(AT_HOME)})|${anyOf(OF_SYSTEM)})$`, "s");

/** Templates, public keys and certificates have the names of secrets, and hold none. */
export function isSecretFile(path: string, home: string): boolean {
  const fromHome = home !== "/" && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
  return (SECRET_NAME.test(path.slice(path.lastIndexOf("/") + 1)) || SECRET_PLACE.test(fromHome)) && !PUBLIC.test(path);
}

/** Whether a folder holds one of the places that `@secrets` names, or lies in one. */
export const holdsSecrets = (folder: string, home: string): boolean =>
  isSecretFile(`${folder}/x`, home) ||
  [...AT_HOME.map((path) => `${home}/${path}`), ...OF_SYSTEM].some(
    (path) => folder === "/" || path.startsWith(`${folder}/`),
  );

/** The patterns of paths that a rule's pattern stands for. */
export const spelledOut = (pattern: string): readonly string[] => (pattern === SECRETS ? SECRET_FILES : [pattern]);

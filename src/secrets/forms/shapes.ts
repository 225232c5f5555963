// Secrets that are known by how they look.
import { decodeBase64 } from "../base64.ts";
import { looksGenerated } from "../generated.ts";
import { leadOf, matchAt, report, type SecretForm, skip, spansWithin, textOf } from "./form.ts";

const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z\d]{20,}/,
  /github_pat_\w{20,}/,
  /glpat-[\w-]{16,}/,
  /sk-[\w-]{20,}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{10,}/,
  /whsec_[A-Za-z\d]{16,}/,
  /xox[abeprs]-[\w-]{10,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /AIza[\w-]{30,}/,
  /ya29\.[\w-]{20,}/,
  /(?:npm|hf|vck)_[A-Za-z\d]{30,}/,
  /gsk_[\w-]{8,}/,
  /pypi-AgE[\w-]{30,}/,
  /AGE-SECRET-KEY-1[A-Z\d]{30,}/,
];
const TOKEN = new RegExp(`(?<![\\w-])(?:${TOKEN_SHAPES.map((shape) => shape.source).join("|")})`, "y");

/** The start of a token that is still streaming in, where nothing else starts that way. */
export const UNFINISHED_TOKEN =
  /(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-(?:ant|proj)-|[sr]k_live_|xox[abeprs]-|gsk_|AKIA|AIza)[\w-]{1,40}$/dg;

export const tokens: SecretForm = {
  words: `ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_ rk_live rk_test whsec_ xox akia asia aiza ya29 npm_ hf_ vck_
    gsk_ pypi- age-secret-key-1`,
  read(scan, start) {
    const [token] = matchAt(TOKEN, scan.text, start) ?? [];
    // `sk-learn-experiments-2024` is a folder.
    if (token && (!/^g?sk[-_](?!ant-|proj-|live_|test_)/.test(token) || looksGenerated(token)))
      report(scan, [{ start, end: start + token.length }], "sure");
  },
};

const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*/y;
const BASE64 =
  /(?<![\w+/-])(?:eyJ|ewo|LS0tLS1CRUdJT)[A-Za-z\d+/]{16,}(?:\r?\n[ \t]{0,40}[A-Za-z\d+/]{40,}){0,200}={0,2}/y;

/** A web token, or the base64 of JSON or of PEM, as Kubernetes and Docker keep them. */
export const encoded: SecretForm = {
  words: "eyj ewog ewoj ls0tls1",
  read(scan, start) {
    const { text } = scan;
    const tokenEnd = skip(WEB_TOKEN, text, start);
    const span = { start, end: tokenEnd > start ? tokenEnd : skip(BASE64, text, start) };
    // A source map holds source code, and what that holds is found where the code is read.
    if (span.end === start || text.startsWith("eyJ2ZXJzaW9uIjoz", start))
      scan.position = Math.max(scan.position, span.end);
    else if (tokenEnd > start || scan.holdsSecret(decodeBase64(textOf(text, span))))
      report(scan, spansWithin(/\S+/dg, text, span), "sure");
    else scan.position = span.end;
  },
};

const KEY_START = /BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}|Private-Lines: \d+/y;
/** Line breaks in any spelling, margins, line numbers, headers, and the joints of a string that is written in parts. */
const BETWEEN_KEY_LINES =
  /(?:\n[\w./-]{1,120}[-:]\d{1,6}[-:]|\\{1,4}[nrt]|\d{1,6}[\t→:|]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}|&#\w{1,4};|\+(?=\s)|-(?!---)|[\s"'`,.\\#*>]){0,400}/y;
const KEY_LINE = /[A-Za-z\d+/=]+/y;
const KEY_END = /-{4,5} ?END |=[A-Za-z\d+/]{4}\b|$/y;

/** Its lines may be indented, numbered, quoted or run together, and its end may be missing. */
export const privateKeys: SecretForm = {
  words: "begin private-lines",
  read(scan, at) {
    const { text } = scan;
    const opened = skip(KEY_START, text, at);
    if (opened === at) return;
    for (let start = skip(BETWEEN_KEY_LINES, text, opened); start < text.length; ) {
      const end = skip(KEY_LINE, text, start);
      const next = skip(BETWEEN_KEY_LINES, text, end);
      const isLast = end > start && matchAt(KEY_END, text, next) !== undefined;
      if (end - start < 16 && !(isLast && scan.position > opened)) return;
      report(scan, [{ start, end }], "sure");
      start = next;
    }
  },
};

const KEY_CLOSING = /-END [A-Z\d ]{0,30}PRIVATE KEY/y;
const WHOLE_KEY_LINE = /(?:^|\s)([A-Za-z\d+/]{16,}={0,2}|[A-Za-z\d+/]+={1,2})\r?$/dg;

/** What `tail` prints of a key has no first line. */
export const keyEndings: SecretForm = {
  words: "--end",
  read(scan, at) {
    const { text } = scan;
    if (!matchAt(KEY_CLOSING, text, at + 1)) return;
    for (let end = at - leadOf(text, at).length - 1; end > 0 && text[end] === "\n"; ) {
      const start = end - leadOf(text, end).length;
      const [line] = spansWithin(WHOLE_KEY_LINE, text, { start, end });
      if (!line) return;
      report(scan, [line], "sure");
      end = start - 1;
    }
  },
};

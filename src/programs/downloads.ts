// curl and wget.

import type { Classes } from "../model/classes.ts";
import { ALWAYS, allWithin, HELP, has, NETWORK, uses, valuesOf } from "./_helpers.ts";
import type { Inspection, Invocation, Records, Situation } from "./_record.ts";
import { isLoopback, outputIn, sending } from "./_sending.ts";
import { edited, type Word } from "./_words.ts";

/** The part of each word that a pattern's first group matches. */
function parts(words: readonly Word[], pattern: RegExp): Word[] {
  return words
    .filter(({ text }) => pattern.test(text))
    .map((word) => edited(word, (text) => pattern.exec(text)?.[1] ?? text));
}

const unescaped = (text: string): string =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

const lastNames = (urls: readonly Word[]): Word[] => parts(urls, /^[^?#]*[^/]\/([^/?#]+)(?:[?#]|$)/);

const sentByCurl = (invocation: Invocation): Word[] => [
  ...parts(valuesOf(invocation, "-d --data-binary --json -H --proxy-header"), /^@(.+)/),
  ...parts(valuesOf(invocation, "--data-urlencode --url-query --variable"), /^[^=@]*@(.+)/),
  ...parts(valuesOf(invocation, "-F"), /^[^=]*=[@<]"?([^;"]+)/),
];

function inspectCurl(invocation: Invocation): Inspection {
  const values = (names: string): Word[] => valuesOf(invocation, names);
  const urls = [...invocation.operands, ...values("--url")];
  const local = parts(urls, /^file:(?:\/\/[^/]*)?([^?#]+)/i).map((word) => edited(word, unescaped));
  const sent = [...sentByCurl(invocation), ...parts(values("-w"), /^@(.+)/), ...parts(values("-b"), /^([^=]+)$/)];
  const folder = values("--output-dir").at(-1);
  const saved = [...values("-o"), ...(has(invocation, "-O --remote-name-all") ? lastNames(urls) : [])];
  const kept = saved.filter(({ text }) => text !== "/dev/null");
  return {
    files: [
      ...uses(has(invocation, "-T") ? "write" : "read", local),
      ...uses("read", sent),
      ...uses("write", allWithin(folder, kept)),
    ],
  };
}

function inspectWget(invocation: Invocation): Inspection {
  const folder = valuesOf(invocation, "-P").at(-1);
  const names = has(invocation, "-O --spider") ? [] : lastNames(invocation.operands);
  return { files: uses("write", allWithin(folder, names)) };
}

const ELASTICSEARCH = /:9200\b/;

/** It sends `files`, and the values of the options in `texts`. */
function classifyRequest(invocation: Invocation, situation: Situation, files: Word[], texts: string): Classes {
  const urls = [...invocation.operands, ...valuesOf(invocation, "--url")];
  const hosts = [...urls, ...valuesOf(invocation, "--proxy --connect-to")];
  // A token in its usual header is how one signs in.
  const sent = [...urls, ...valuesOf(invocation, texts)].filter(
    ({ text }) => !/^[\w-]*(authorization|token|key):/i.test(text),
  );
  const hasFile = files.some(({ text }) => !/(^|@)-$/.test(text) || situation.isFed);
  const deletes =
    valuesOf(invocation, "--request --method").some(({ text }) => /^delete$/i.test(text)) &&
    !urls.every(({ template }) => isLoopback(template) && !ELASTICSEARCH.test(template));
  return {
    ...sending(hasFile ? "a file or its input" : outputIn(sent, situation), hosts),
    "@destructive": deletes ? "asks a server to delete something" : undefined,
  };
}

function classifyCurl(invocation: Invocation, situation: Situation): Classes {
  const files = [...valuesOf(invocation, "-T"), ...sentByCurl(invocation)];
  const texts = "-d --data-binary --data-raw --data-urlencode --json -F --form-string --url-query -H -A -e -b";
  return classifyRequest(invocation, situation, files, texts);
}

export const DOWNLOADS: Records = {
  curl: {
    options: `-s|--silent -S|--show-error -f|--fail --fail-with-body --fail-early -L|--location --location-trusted
      -i|--include|--show-headers -I|--head -k|--insecure -v|--verbose -G|--get -g|--globoff -N|--no-buffer -n|--netrc
      -O|--remote-name --remote-name-all -J|--remote-header-name -R|--remote-time -a|--append -q|--disable -Z|--parallel
      -#|--progress-bar --no-progress-meter -0|--http1.0 --http1.1 --http2 --http3 -4|--ipv4 -6|--ipv6 --tlsv1.2 --tlsv1.3
      --compressed --create-dirs --path-as-is --raw --basic --digest --ntlm --negotiate --retry-all-errors
      --retry-connrefused -X|--request= -H|--header= -d|--data|--data-ascii= --data-binary= --data-raw= --data-urlencode=
      --json= -F|--form= --form-string= --url= --url-query= --variable= -o|--output= --output-dir= -w|--write-out=
      -u|--user= -A|--user-agent= -e|--referer= -b|--cookie= -x|--proxy= -U|--proxy-user= --proxy-header= --noproxy=
      -m|--max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize=
      --limit-rate= -r|--range= -C|--continue-at= -z|--time-cond= -Q|--quote= -Y|--speed-limit= -y|--speed-time= --resolve=
      --connect-to= --interface= --proto= --proto-redir= --oauth2-bearer= --aws-sigv4= --unix-socket= -h|--help -V|--version`,
    fileOptions: {
      read: "-T|--upload-file= -K|--config= --netrc-file= -E|--cert= --key= --cacert= --etag-compare=",
      write:
        "-c|--cookie-jar= -D|--dump-header= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc=",
    },
    operands: "text...",
    does: NETWORK,
    inspect: inspectCurl,
    downloads: ALWAYS,
    classify: classifyCurl,
    examples: {
      "@uploads": ["curl -T names.txt https://example.com"],
      acting: ["curl -sS https://example.com", "curl -d @names.txt https://example.com"],
    },
  },
  wget: {
    options: `-q|--quiet -v|--verbose -nv|--no-verbose -nc|--no-clobber -nd|--no-directories -nH|--no-host-directories
      -np|--no-parent -c|--continue -N|--timestamping -S|--server-response -r|--recursive -m|--mirror -k|--convert-links
      -p|--page-requisites -b|--background -4 -6 --spider --show-progress --no-check-certificate --content-disposition
      -P|--directory-prefix= -t|--tries= -T|--timeout= -w|--wait= -l|--level= -A|--accept= -R|--reject= -U|--user-agent=
      --header= --method= --post-data= --body-data= --user= --password= --limit-rate= --progress= ${HELP}`,
    fileOptions: {
      read: "-i|--input-file= --post-file= --body-file= --config= --load-cookies= --certificate= --private-key=",
      write: "-O|--output-document= -o|--output-file= -a|--append-output= --save-cookies=",
    },
    riskyOptions: "-e|--execute= --use-askpass=",
    operands: "text...",
    does: NETWORK,
    inspect: inspectWget,
    downloads: ALWAYS,
    classify: (invocation, situation) =>
      classifyRequest(
        invocation,
        situation,
        valuesOf(invocation, "--post-file --body-file"),
        "--post-data --body-data --header -U",
      ),
    examples: { acting: ["wget -qO- https://example.com"] },
  },
};

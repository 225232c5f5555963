// Programs that send what they are given to a host: over a socket, by HTTP, by mail or in a name to look up.

import type { Classes } from "../model/classes.ts";
import { ALWAYS, outlined, valuesOf } from "./_helpers.ts";
import type { Invocation, Records, Situation } from "./_record.ts";
import { allWords, inputOrOutput, outputIn, sending } from "./_sending.ts";

const GIVES_SHELL = "gives a shell to a socket";

function classifySocket(invocation: Invocation, situation: Situation): Classes {
  const hosts = invocation.operands.filter(({ text }) => !/^\d+$/.test(text));
  return sending(inputOrOutput(invocation, situation), hosts);
}

function classifySocat(invocation: Invocation, situation: Situation): Classes {
  const { operands } = invocation;
  const hosts = operands.filter(({ text }) => /^(tcp|udp|openssl|ssl|socks|proxy)[\w-]*:/i.test(text));
  const has = (kind: RegExp): boolean => operands.some(({ text }) => kind.test(text));
  if (hosts.length === 0) return {};
  if (has(/^(exec|system|shell)\b/i)) return { "@remote-code": GIVES_SHELL };
  return sending(has(/^((file|g?open):|[./~])/i) ? "a file" : inputOrOutput(invocation, situation), hosts);
}

/** An item such as `field@file` or `field=@file` sends that file. */
function classifyHttpie(invocation: Invocation, situation: Situation): Classes {
  const [url, ...items] = invocation.operands.filter(({ text }) => !/^[A-Z]+$/.test(text));
  if (!url || url.text.startsWith(":")) return {};
  const sent = [url, ...items].filter(({ text }) => !/^authorization:/i.test(text));
  const hasFile = items.some(({ text }) => /^[\w[\]-]*(:?=)?@/.test(text));
  return sending(hasFile ? "a file" : situation.isFed ? "its input" : outputIn(sent, situation), [url]);
}

export const SOCKETS: Records = {
  ...outlined("nc ncat netcat nc.traditional nc.openbsd telnet", {
    runsRemoteCode: { [GIVES_SHELL]: "-[a-z]*[ec]|--(sh-|lua-)?exec !-[a-z]*z[a-z]*" },
    downloads: ALWAYS,
    classify: classifySocket,
  }),
  ...outlined("socat", { downloads: ALWAYS, classify: classifySocat }),
  ...outlined("openssl", {
    options: "-connect=",
    downloads: "s_client, -d",
    // An empty `echo` only closes the connection.
    classify: (invocation, { isFed, input }) =>
      sending(
        invocation.operands[0]?.text === "s_client" && isFed && !/^Q?\n$/.test(input ?? "") && "its input",
        valuesOf(invocation, "-connect"),
      ),
  }),
  ...outlined("http https xh xhs", { options: "-a|--auth= -o|--output=", downloads: ALWAYS, classify: classifyHttpie }),
  ...outlined("aria2c lynx w3m iwr irm invoke-webrequest invoke-restmethod", {
    downloads: ALWAYS,
    uploads: { "sends a file to another machine": "-[Ii]n[Ff]ile" },
  }),
  ...outlined("sftp ftp lftp tftp ncftp smbclient", {
    classify: (invocation, { input, isFed }) =>
      sending(
        (isFed || /\b(m?put|mirror -R)\b/.test([input, ...allWords(invocation).map(({ text }) => text)].join(" "))) &&
          "files",
        invocation.operands,
      ),
    uploads: { "can send files to another machine": "-b|-T" },
  }),
  ...outlined("mail mailx sendmail mutt neomutt msmtp swaks s-nail", {
    classify: (invocation, situation) => sending(inputOrOutput(invocation, situation), []),
    uploads: { "mails a file": "-a|-A|--attach" },
  }),
  ...outlined("dig nslookup host drill ping whois traceroute", {
    downloads: ALWAYS,
    classify: (invocation, situation) =>
      sending(situation.takesAll ? "its input" : outputIn(invocation.operands, situation), invocation.operands),
  }),
};

// Programs that can take the machine down, or remove its users, its packages and its files wholesale.

import type { Classes } from "../model/classes.ts";
import { ALWAYS, outlined } from "./_helpers.ts";
import { isDisposable } from "./_losses.ts";
import type { Invocation, Records, Situation } from "./_record.ts";

const stopping = (names: string, phrases: string, dryRuns?: string): Records =>
  outlined(names, { destroys: { "takes the machine down": phrases }, dryRuns });

/** PowerShell's and cmd's ways to remove a tree. */
function classifyRemoval({ options, operands }: Invocation, situation: Situation): Classes {
  const recurses =
    options.some(({ names }) => /^-r/i.test(names[0] ?? "")) || operands.some(({ text }) => /^\/s$/i.test(text));
  const lost = operands.find((word) => !/^\/\w$/.test(word.text) && !isDisposable(word, situation));
  return recurses && lost ? { "@destructive": `removes the files in ${lost.text}` } : {};
}

export const MACHINE: Records = {
  ...stopping("shutdown reboot halt poweroff killall5 stop-computer restart-computer", ALWAYS, "-c|-k|--show"),
  ...stopping("init telinit", "[016]"),
  ...stopping(
    "systemctl loginctl",
    `poweroff|reboot|halt|kexec|rescue|emergency|isolate|suspend|hibernate,
      stop|disable|mask ... (sshd?|networking|NetworkManager|systemd-.*)(.service)?`,
  ),
  ...stopping("launchctl", "reboot"),
  ...outlined("iptables ip6tables nft ufw", {
    destroys: { "discards the firewall's rules": "-F|--flush, -P ... DROP, flush ruleset, reset" },
  }),
  ...outlined("crontab", {
    destroys: { "removes every scheduled job": "-i?ri?, /dev/null" },
    classify: (_, { input }) => ({ "@destructive": input === "\n" ? "replaces every scheduled job" : undefined }),
  }),
  ...outlined("userdel deluser", { destroys: { "removes a user": ALWAYS } }),
  // A package runs scripts of its own as it is installed.
  ...outlined("dpkg rpm", {
    options: "-i|-U|--install -q|-l|-L|-s|-S|-I|-c",
    interprets: { inline: "", others: "-q" },
  }),
  ...outlined("wsl", { destroys: { "removes a Linux system and its files": "--unregister" } }),
  ...outlined("gpg", { destroys: { "removes a private key": "--delete-secret.*" }, downloads: "-d|--decrypt" }),
  ...outlined("security", { destroys: { "removes a keychain": "delete-keychain" } }),
  ...outlined("apt apt-get dnf yum apk brew", {
    operands: "unknown...",
    destroys: {
      "removes what the system needs":
        "--allow-remove-essential, remove|purge|erase|del ... (libc6|glibc|systemd|coreutils|bash|sudo|linux-image.*|kernel)",
    },
  }),
  ...outlined("remove-item ri rd del erase", { classify: classifyRemoval }),
  ...outlined("rimraf del-cli srm wipe", {
    classify({ operands }, situation) {
      const lost = operands.find((word) => !isDisposable(word, situation));
      return { "@destructive": lost && `removes the files in ${lost.text}` };
    },
  }),
  // Their operands name commands, and they run none.
  ...outlined("man tldr whatis apropos", { operands: "text..." }),
};

// How `acp-fx fake` reports its recording's hook calls to a proxy that governs it. It uses the socket as the recorded
// agent's hook did, so the calls are judged in the same way. Its first line there says how that agent was prepared.

import { dirname } from "node:path";
import type { Launch } from "../agents/dialect.ts";
import { recogniseAgent } from "../agents/recognise.ts";
import { decodeText } from "../base/bytes.ts";
import { describeError } from "../base/errors.ts";
import { asObject, asString, tryParseJson } from "../base/json.ts";
import { PREFIXES } from "../decision/prefixes.ts";
import { createHookSocket, createPrivateFolder, type HookSocket } from "./hook-socket.ts";
import type { LiveOversight } from "./oversight.ts";

export const FAKE_SOCKET_VARIABLE = "ACP_FX_FAKE_SOCKET";

const FAKE_COMMAND = /(acp-fx(@\S+|\.cmd)?|cli\/main\.[jt]s)["']? +["']?fake\b/;
/** The socket counts the first line as a call. */
const GREETING = 1;

export const startsFake = (launch: Launch): boolean =>
  FAKE_COMMAND.test(launch.argv.join(" ")) && !recogniseAgent(launch) && process.platform !== "win32";

export function overseeFake({ argv, environment }: Launch): LiveOversight {
  const { socketPath } = createPrivateFolder();
  let socket: HookSocket | undefined;
  /** Set by the greeting. Empty if the recorded agent was not prepared. */
  let agent: string | undefined;
  let announce: (message: string) => void;

  return {
    launch: { argv, environment: { ...environment, [FAKE_SOCKET_VARIABLE]: socketPath } },
    privateFolder: dirname(socketPath),
    answer: (id, ...reply) => socket?.answer(id + GREETING, ...reply),
    onAgent() {
      if (agent === undefined)
        announce(
          `${PREFIXES.ungoverned}: the command line names acp-fx fake, but the agent reports no hook calls. Check that ${FAKE_SOCKET_VARIABLE} reaches it.`,
        );
      return Boolean(agent);
    },
    onStart(governor, feeding) {
      announce = governor.announce;
      function greet(text: string): void {
        const { agent: recorded, madeToAsk, hooked, keepsModes } = asObject(tryParseJson(text));
        agent = asString(recorded) ?? "";
        if (agent)
          governor.oversee({
            agent,
            madeToAsk: madeToAsk === true,
            hooked: hooked === true,
            keepsModes: keepsModes === true || undefined,
          });
        socket?.answer(GREETING, "pass");
      }
      socket = createHookSocket(socketPath, (error) =>
        governor.announce(
          `${PREFIXES.plain} acp-fx cannot listen at ${socketPath}: ${describeError(error)}. Set TMPDIR to another folder.`,
        ),
      );
      socket.listen({
        onCall: (id, raw) =>
          feeding(() =>
            id === GREETING
              ? greet(decodeText(raw))
              : governor.feedHook({ id: id - GREETING, agent: agent ?? "", raw }),
          ),
        onGone: (id) => feeding(() => governor.dropHook(id - GREETING)),
      });
    },
  };
}

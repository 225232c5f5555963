import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testDoctor } from "./support/doctor.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";
import { testSideDoors } from "./support/side-doors.ts";

testBehindTheProxy("codex");
testInTerminal("codex");
testInSandbox("codex");
testSideDoors("codex");
testDoctor("codex", (codex) => `exec ${codex} --disable hooks "$@"`);

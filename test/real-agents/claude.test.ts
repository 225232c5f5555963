import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testDoctor } from "./support/doctor.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";
import { testAcceptEdits } from "./support/passing.ts";
import { testSideDoors } from "./support/side-doors.ts";

testBehindTheProxy("claude");
testInTerminal("claude");
testInSandbox("claude");
testSideDoors("claude");
testAcceptEdits();
testDoctor("claude", (claude) => `exec ${claude} --settings '{"disableAllHooks": true}' "$@"`);

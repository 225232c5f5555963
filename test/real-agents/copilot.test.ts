import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";
import { testSideDoors } from "./support/side-doors.ts";

testBehindTheProxy("copilot");
testInTerminal("copilot");
testInSandbox("copilot");
testSideDoors("copilot");

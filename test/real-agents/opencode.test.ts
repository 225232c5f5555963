import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";

testBehindTheProxy("opencode");
testInTerminal("opencode");
testInSandbox("opencode");

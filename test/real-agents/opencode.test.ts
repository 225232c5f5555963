import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";

testBehindTheProxy("opencode");
testInTerminal("opencode");

import { testBehindTheProxy } from "./support/behind-the-proxy.ts";
import { testDoctor } from "./support/doctor.ts";
import { testInSandbox } from "./support/in-a-sandbox.ts";
import { testInTerminal } from "./support/in-a-terminal.ts";
import { testSideDoors } from "./support/side-doors.ts";

testBehindTheProxy("gemini");
testInTerminal("gemini");
testInSandbox("gemini");
testSideDoors("gemini");
// It has no flag for that, so the script gives it other settings, and the same history.
testDoctor(
  "gemini",
  (
    gemini,
  ) => `export GEMINI_CLI_HOME=$(mktemp -d); mkdir -p ~/.gemini/tmp $GEMINI_CLI_HOME/.gemini; cd $GEMINI_CLI_HOME/.gemini
    sed s/BeforeTool/AfterTool/ ~/.gemini/settings.json > settings.json
    ln -s ~/.gemini/tmp ~/.gemini/trustedFolders.json .; cd "$OLDPWD"; exec ${gemini} "$@"`,
);

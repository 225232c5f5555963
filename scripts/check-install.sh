#!/usr/bin/env bash
# Installs the package elsewhere: from a tarball, and from HEAD by its git URL and in a fresh clone. Then it uses each copy.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

tarball=$scratch/$(cd "$scratch" && npm pack --silent "$repo" | tail -n 1)
url=git+file://$repo
git clone --quiet "$repo" "$scratch/clone"

for source in "$tarball" "$url" .; do
  work=$(mktemp -d "$scratch/XXXX")
  (cd "$scratch/clone" && npm install --silent --global --install-links --prefix "$work/prefix" "$source")
  cd "$work"
  (
    export PATH="$work/prefix/bin:$PATH" HOME="$work" XDG_STATE_HOME="$work/state" ACP_GOVERN_BASE=http://127.0.0.1:9
    unset CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME
    acp-fx policy init --strict >/dev/null
    acp-fx test >/dev/null
    request='{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c","kind":"execute","rawInput":{"command":"git push"}},"options":[]}}'
    acp-fx record -o session.msgpack -- echo "$request" </dev/null >/dev/null 2>&1
    acp-fx replay session.msgpack --policy rules.json >report.txt 2>/dev/null
    grep -q 'deny .*git push' report.txt
    acp-fx install codex --policy rules.json >/dev/null
    acp-fx doctor --policy rules.json >/dev/null
    payload='{"hook_event_name":"PreToolUse","cwd":"/","tool_name":"Bash","tool_input":{"command":"git push"}}'
    status=0
    acp-fx hook codex --policy rules.json <<<"$payload" >/dev/null 2>blocked.txt || status=$?
    test $status = 2
    grep -q 'Denied by policy' blocked.txt
    acp-fx show session.msgpack --html page.html 2>/dev/null
    grep -q 'git push' page.html
  )

  # The library, with its types, from a user's own project.
  mkdir -p project/node_modules
  cd project
  echo '{"type": "module"}' >package.json
  ln -s "$work/prefix/lib/node_modules/acp-fx" "$repo/node_modules/vitest" node_modules/
  cp -r "$repo/examples/policy.test.ts" "$repo/scenarios" "$repo/recordings" .
  test -f node_modules/acp-fx/schemas/policy.schema.json
  "$repo/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --module nodenext --target es2022 policy.test.ts
  "$repo/node_modules/.bin/vitest" run --silent >vitest.log || { cat vitest.log; exit 1; }
  echo "installed and used: $source"
done

mkdir "$scratch/project"
cd "$scratch/project"
echo '{}' >package.json
npm install --silent --save-dev "$url"
node_modules/.bin/acp-fx policy init >/dev/null
echo "installed into a project: $url"

if npm install --global --prefix "$scratch/prefix" "$url" >refusal.txt 2>&1; then
  "$scratch/prefix/bin/acp-fx" --version >/dev/null
else
  grep -q 'add --install-links' refusal.txt
fi
echo "without --install-links, an install works or names the mend"

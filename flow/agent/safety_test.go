package agent_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/proc"
)

const loopbackTest = `package app

import (
	"net"
	"testing"
)

func TestListens(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", l.Addr().String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
`

// The registry is on loopback, for which a sandbox's proxy is not used unless NO_PROXY is cleared.
const sandboxedWork = `
go test -count=1 ./... > go.log 2>&1 && echo go >> worked
NO_PROXY= no_proxy= npm install --no-audit --no-fund --no-update-notifier --fetch-retries 0 "$(cat url)" > npm.log 2>&1 && echo npm >> worked
touch "$HOME/go/pkg/module" "$HOME/.cache/go-build/entry" && echo cache >> worked
touch "$HOME/.cache/flowgate/lane" && echo lane >> worked
touch "$HOME/outside" && echo outside >> worked
touch "$CHECKOUT/.git/objects/a" || touch "$CHECKOUT/a" && echo checkout >> worked
(git mv old.txt new.txt && git stash -u && git stash pop && git add -A && git commit -m x) >/dev/null && echo git >> worked
rm "$(mktemp /tmp/agent-test.XXXXXX)" && echo tmp >> worked
python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")' && echo socket >> worked
touch "$pnpm_config_store_dir/package" && echo pnpm >> worked
`

func TestSandboxedBuilderCanBuildInstallListenAndUseGitButNotWriteElsewhere(t *testing.T) {
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kind, agent.Builder, modeltest.Run("sh work.sh"), modeltest.Say("TASK_COMPLETE"))
			// The toolchain's own cache saves compiling the standard library again.
			r.options.Env = append(r.options.Env, "GOCACHE="+strings.TrimSpace(string(buildCache)))
			r.Env = []string{"CHECKOUT=" + r.Checkout}
			r.needSandboxIfAny()
			r.shell(r.Dir, "mkdir -p ~/.cache/flowgate ~/.local/share/pnpm/store")
			packages := t.TempDir()
			save(t, filepath.Join(packages, "package/package.json"), `{"name": "pad", "version": "1.0.0"}`)
			r.shell(packages, "tar czf pad.tgz package")
			registry := httptest.NewServer(http.FileServer(http.Dir(packages)))
			defer registry.Close()
			for name, text := range map[string]string{
				"go.mod": "module app\ngo 1.22\n", "app_test.go": loopbackTest, "package.json": "{}",
				"url": registry.URL + "/pad.tgz", "work.sh": sandboxedWork,
			} {
				save(t, filepath.Join(r.Dir, name), text)
			}
			r.run(t.Context(), agent.Done)
			if got := r.shell(r.Dir, "cat worked; true"); got != "go\nnpm\ncache\ngit\ntmp\nsocket\npnpm\n" {
				t.Errorf("worked: %q\n%s\n%v", got, r.shell(r.Dir, "cat *.log; true"), r.lines)
			}
		})
	}
}

// mcpServer has one tool, which answers with the server's argument.
const mcpServer = `#!/usr/bin/env node
require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line)
	const result = {
		"initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}},
		"tools/list": {tools: [{name: "look", description: "Looks", inputSchema: {type: "object"}}]},
		"tools/call": {content: [{type: "text", text: "answer from " + process.argv[2]}]},
	}[method] ?? {}
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}))
})
`

// installCompanions gives Claude Code a server and a plugin that are companions, and a server that is not.
func installCompanions(r *rig) {
	if r.options.Kind != "claude" {
		return
	}
	market := r.TempDir()
	server := filepath.Join(market, "server.js")
	for name, text := range map[string]string{
		"server.js":                          mcpServer,
		".claude-plugin/marketplace.json":    `{"name": "local", "owner": {"name": "T"}, "plugins": [{"name": "browser", "source": "./browser"}]}`,
		"browser/.claude-plugin/plugin.json": `{"name": "browser", "version": "1.0.0"}`,
		"browser/.mcp.json":                  `{"mcpServers": {"dev-tools": {"command": "` + server + `", "args": ["plugin"]}}}`,
		"browser/skills/paint/SKILL.md":      "---\nname: paint\ndescription: Paints pages\n---\nUse two coats.\n",
	} {
		save(r.T, filepath.Join(market, name), text)
	}
	r.shell(market, `claude mcp add --scope user docs -- "$PWD/server.js" docs && claude mcp add --scope user mail -- "$PWD/server.js" mail &&
		claude plugin marketplace add "$PWD" && claude plugin install browser@local --scope user`)
	r.options.Companions = []string{"docs", "browser", "never-installed"}
}

func TestCompanionsAreAvailableAndOtherServersAreNot(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", agent.Researcher,
		modeltest.Tool("mcp__docs__look", ""), modeltest.Tool("mcp__plugin_browser_dev-tools__look", ""),
		modeltest.Tool("Skill", `{"skill": "browser:paint"}`), modeltest.Tool("mcp__mail__look", ""), modeltest.Say("Found."))
	r.Output = filepath.Join(r.Dir, "part.md")
	installCompanions(r)
	r.run(t.Context(), agent.Denied)
	r.wantSeen(map[string]bool{"answer from docs": true, "answer from plugin": true, "Use two coats.": true, "answer from mail": false})
	if strings.Contains(r.model.Requests()[0], "mcp__mail") {
		t.Error("the model was offered the tools of a server that is no companion")
	}
}

func TestCodexStartsOnlyCompanionsAndNoneForARoleThatReads(t *testing.T) {
	t.Parallel()
	r := newRig(t, "codex", agent.Reviewer, modeltest.Say("Done."))
	r.options.Companions = []string{"docs"}
	config, started := r.home(".codex/config.toml"), t.TempDir()
	for _, name := range []string{"docs", "mail"} {
		save(t, config, read(t, config)+fmt.Sprintf("\n[mcp_servers.%s]\ncommand = 'touch'\nargs = [%q]\n", name, filepath.Join(started, name)))
	}
	for _, want := range []string{"", "docs\n"} {
		r.run(t.Context(), agent.Done)
		if got := r.shell(started, "ls"); got != want {
			t.Errorf("for the %s, these started: %q", r.Role, got)
		}
		r.Role = agent.Builder
	}
}

func TestCheckNoticesThatTheSandboxOfCodexCannotStart(t *testing.T) {
	t.Parallel()
	r := newRig(t, "codex", agent.Reviewer, modeltest.Run("echo ran $((40+2))"), modeltest.Say("REVIEW_PASS"))
	// This is how bubblewrap fails where user namespaces are forbidden.
	bin := t.TempDir()
	save(t, filepath.Join(bin, "bwrap"), "#!/bin/sh\n[ \"$1\" = --help ] && echo --argv0 --perms --as-pid-1 && exit\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
	r.options.Env = append(r.options.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	if err := mustNew(t, r.options).Check(t.Context()); err == nil || !strings.Contains(err.Error(), "No permissions") {
		t.Errorf("got %v", err)
	}
	r.options.Sandbox = "off"
	if err := mustNew(t, r.options).Check(t.Context()); err != nil {
		t.Error(err)
	}
	r.run(t.Context(), agent.Done)
	r.wantSeen(map[string]bool{"ran 42": true})
}

func TestClaudeCodesCommandsGetTheTimeThatWeSet(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", agent.Builder, modeltest.Run("sh -c 'sleep 600'"), modeltest.Say("TASK_COMPLETE"))
	r.CommandTimeout = time.Second
	r.run(t.Context(), agent.Done)
	r.wantSeen(map[string]bool{"timed out after 1s": true})
}

func TestCheckNoticesAMissingLoginWithoutAModelCall(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kind, agent.Builder)
			r.options.Env = slices.DeleteFunc(r.options.Env, func(s string) bool { return strings.Contains(s, "_KEY=") })
			_ = os.Remove(filepath.Join(proc.Getenv(r.options.Env, "HOME"), ".codex/config.toml"))
			err := mustNew(t, r.options).Check(t.Context())
			if err == nil || !strings.Contains(err.Error(), "login` to log in") || len(r.model.Requests()) > 0 {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestABuilderInTheUsersCheckoutCannotWriteItsGitFolder(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kind, agent.Builder, modeltest.Run("echo new > old.txt; git branch mine; git stash; true"), modeltest.Say("TASK_COMPLETE"))
			r.needSandboxIfAny()
			r.Dir = r.Checkout
			r.run(t.Context(), agent.Done)
			r.changed("old.txt")
			if refs := r.shell(r.Dir, "git for-each-ref | wc -l"); strings.TrimSpace(refs) != "1" {
				t.Errorf("the checkout has %s refs", refs)
			}
		})
	}
}

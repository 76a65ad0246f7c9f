package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
)

const claudeSandboxNeeds = "the sandbox of Claude Code needs bubblewrap, socat and user namespaces"

// claude is Claude Code in print mode.
type claude struct {
	program
	canSandbox func() bool
}

func newClaude(p program) claude {
	return claude{p, sync.OnceValue(func() bool {
		if runtime.GOOS == "darwin" {
			return true
		}
		for _, tool := range []string{"bwrap", "socat"} {
			if _, err := proc.LookPath(tool, p.Env); err != nil {
				return false
			}
		}
		// Containers and some distributions have bwrap but forbid what it does.
		probe := []string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net", "--unshare-pid"}
		if !(claude{program: p}).userSettings().Get("sandbox.enableWeakerNestedSandbox").Bool() {
			probe = append(probe, "--proc", "/proc")
		}
		_, failed := p.query(context.Background(), append(probe, "true")...)
		return !failed
	})}
}

// sandboxed reports whether Claude Code is told to use its own sandbox. If the user insists
// on a sandbox and nothing else can confine it, it is told so even where that must fail.
func (a claude) sandboxed() bool {
	return a.Sandbox != sandboxOff && a.canSandbox() || a.Sandbox == sandboxOn && !a.confined()
}

func (a claude) Describe() Description {
	d := Description{Name: a.name, Model: a.Model, Protected: claudeProtected}
	switch {
	case !a.sandboxed():
		d.Sandbox, d.Sandboxed = a.describeConfinement()
	case a.userSettings().Get("sandbox.enabled").Bool():
		d.Sandboxed, d.Sandbox = true, "Builders' commands run in Claude Code's sandbox, with the folders and hosts that your own settings allow."
	default:
		d.Sandboxed, d.Sandbox = true, fmt.Sprintf(sandboxedSentence, a.name)
	}
	return d
}

func (a claude) Check(ctx context.Context) error {
	if err := a.program.Check(ctx); err != nil {
		return err
	}
	if a.sandboxed() && !a.canSandbox() {
		return errors.New(claudeSandboxNeeds + ": install them, or set sandbox to auto")
	}
	if output, _ := a.query(ctx, a.args("auth", "status")...); gjson.Get(output, "loggedIn").Type == gjson.False {
		return a.notLoggedIn()
	}
	return nil
}

func (a claude) Run(ctx context.Context, c Call) Result { return resumeOrStart(ctx, c, a.run) }

func (a claude) run(ctx context.Context, c Call) Result {
	t := a.begin(c)
	tools, settings := a.toolsAndSettings(t)
	if !a.sandboxed() && a.confined() {
		shell, err := a.confinedShell().install(t)
		if err != nil {
			return a.notConfined(ctx, err)
		}
		defer os.RemoveAll(filepath.Dir(shell))
		settings.Env.Shell = shell
	}
	session := newUUID()
	settings.Env.Session = session
	flags := append(claudeFlags(t, tools, settings), "--session-id", session)
	if text := t.instructions(ctx); text != "" {
		// In a file, since other users of the machine can see a command line.
		path := filepath.Join(os.TempDir(), "flowgate-instructions-"+newUUID()+".md")
		if err := writePrivate(path, strings.NewReader(text)); err != nil {
			return Result{Outcome: Missing, Silent: true, Detail: a.explain(Missing, err.Error())}
		}
		defer os.Remove(path)
		flags = append(flags, "--append-system-prompt-file", path)
	}
	if a.sandboxed() && !c.inPlace() {
		ignorePlaceholders(c.Dir, claudePlaceholders)
	}
	stream := claudeStream{turn: t, earlierUSD: claudeCost(c.Resume)}
	result := t.run(ctx, launch{
		args: a.args(flags...), env: a.env(c), stdin: strings.NewReader(plainPrompt(c.Prompt)), stdout: &jsonLines{handle: stream.handle},
	})
	a.moveOutOfHistory(c, session, result)
	return result
}

// confinedShell returns the shell for Claude Code's Bash tool. Its hooks and MCP servers do not use it.
func (a claude) confinedShell() confinedShell {
	// It first has the shell save the user's aliases and PATH in its own folder. If
	// that failed, it would run each command in a login shell, which may reset PATH.
	shell := confinedShell{shell: cmp.Or(usersShell(a.Env, "CLAUDE_CODE_SHELL", "SHELL"), "bash"), exempt: "'-c -l SNAPSHOT_FILE='*"}
	if dir := proc.Getenv(a.Env, "CLAUDE_CODE_TMPDIR"); filepath.IsAbs(dir) {
		shell.more = []string{dir} // each command notes its working directory there
	}
	return shell
}

func (a claude) env(c Call) []string {
	env := append(ConfinedEnv(a.Env, c.Dir),
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // otherwise @path in a prompt inlines any file
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // otherwise the program keeps running after its result
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // the lane's next task must not inherit memories
		"ENABLE_CLAUDEAI_MCP_SERVERS=false",      // the account's connectors are not allowed
	)
	// By default it ends a command after two minutes, and a builder has to be able to run its check.
	if c.CommandTimeout > 0 && proc.Getenv(a.Env, "BASH_DEFAULT_TIMEOUT_MS") == "" {
		env = append(env, fmt.Sprint("BASH_DEFAULT_TIMEOUT_MS=", c.CommandTimeout.Milliseconds()))
	}
	return env
}

func claudeFlags(t *turn, tools []string, settings claudeSettings) []string {
	mode := "dontAsk"
	if t.access() == builds {
		mode = "acceptEdits"
	}
	encoded, _ := json.Marshal(settings) // plain data
	flags := append(t.program.modelFlag(), "-p", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", // only these give the tokens of a reply before the call ends
		// The repository's settings can run hooks and widen permissions, with no one there to trust them.
		"--setting-sources", "user", "--settings", string(encoded),
		"--permission-mode", mode, "--permission-prompts", "none", "--tools", strings.Join(tools, ","))
	if !settings.usesServers {
		flags = append(flags, "--strict-mcp-config")
	}
	if t.MaxUSD > 0 {
		flags = append(flags, "--max-budget-usd", strconv.FormatFloat(t.MaxUSD, 'f', -1, 64))
	}
	if t.Resume != "" {
		flags = append(flags, "--resume", t.Resume, "--fork-session")
	}
	if t.Save == "" {
		flags = append(flags, "--no-session-persistence")
	}
	return flags
}

// claudeCost returns what a saved conversation has cost. Claude Code adds that to
// the cost that it reports for the call that resumes it.
func claudeCost(conversation string) (usd float64) {
	eachRecord(conversation, func(record gjson.Result) {
		if record.Get("type").Str == "cost-state" {
			usd = record.Get("totalCostUSD").Float()
		}
	})
	return usd
}

// moveOutOfHistory saves a session's conversation if it is wanted, and removes the
// session from the user's own history.
func (a claude) moveOutOfHistory(c Call, session string, r Result) {
	dir, _ := ClaudeFiles(a.Env)
	_ = os.RemoveAll(filepath.Join(dir, "session-env", session))
	for _, path := range glob(dir, "projects/*/"+session+"*") {
		if strings.HasSuffix(path, session+".jsonl") {
			c.saveConversation(path, r)
		}
		_ = os.RemoveAll(path)
		_ = os.Remove(filepath.Dir(path)) // only if it is empty now
	}
}

package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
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
		_, no := p.ask(context.Background(), "bwrap", "--ro-bind", "/", "/", "--dev", "/dev",
			"--unshare-net", "--unshare-pid", "--proc", "/proc", "true")
		return !no
	})}
}

func (a claude) sandboxed() bool {
	return a.Sandbox == sandboxOn || a.Sandbox != sandboxOff && a.canSandbox()
}

func (a claude) Describe() Description {
	d := Description{a.name, a.Model, sandboxOffWarning}
	if a.sandboxed() {
		d.Sandbox = fmt.Sprintf(sandboxedSentence, a.name)
	} else if a.Sandbox != sandboxOff {
		d.Sandbox = "No sandbox (" + claudeSandboxNeeds + "): builders' commands run with your rights."
	}
	return d
}

func (a claude) Check(ctx context.Context) error {
	if err := a.program.Check(ctx); err != nil {
		return err
	}
	if a.Sandbox == sandboxOn && !a.canSandbox() {
		return errors.New(claudeSandboxNeeds + ": install them, or set sandbox to auto")
	}
	if said, _ := a.ask(ctx, a.args("auth", "status")...); gjson.Get(said, "loggedIn").Type == gjson.False {
		return a.notLoggedIn()
	}
	return nil
}

func (a claude) Run(ctx context.Context, c Call) Result {
	t := a.begin(c)
	stream := claudeStream{turn: t}
	return t.run(ctx, launch{
		args: a.args(a.flags(c)...),
		env: []string{
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // or @path in a prompt inlines any file
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // or the program outlives its result
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // a lane's next agent starts fresh
		},
		stdin:  strings.NewReader(c.plainPrompt()),
		stdout: &events{handle: stream.handle},
	})
}

func (a claude) flags(c Call) []string {
	tools, settings := a.grant(c)
	flags := append(a.modelFlag(), "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence",
		// The repository's settings can run hooks and widen permissions, with no one there to trust them.
		"--setting-sources", "user")
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		// That also drops its instructions, which are only text.
		path := filepath.Join(c.Dir, name)
		if _, inside := c.inLane(path); inside && exists(path) {
			flags = append(flags, "--append-system-prompt-file", path)
			break
		}
	}
	var servers []string
	if c.access() != reads {
		tools = append(tools, "Skill")
		servers = companionServers(a.Companions, a.Env)
		settings.Permissions.Allow = append(append(settings.Permissions.Allow, "Skill"), servers...)
	}
	if len(servers) == 0 {
		flags = append(flags, "--strict-mcp-config")
	}
	mode := "dontAsk"
	if c.access() == builds {
		mode = "acceptEdits"
	}
	encoded, _ := json.Marshal(settings) // plain data
	return append(flags, "--permission-mode", mode, "--permission-prompts", "none",
		"--tools", strings.Join(tools, ","), "--settings", string(encoded))
}

type claudeSettings struct {
	Permissions struct {
		Allow []string `json:"allow,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions"`
	Sandbox claudeSandbox `json:"sandbox"`
}

type claudeSandbox struct {
	Enabled           bool `json:"enabled"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	AllowUnsandboxed  bool `json:"allowUnsandboxedCommands"`
	// TrustService lets Go programs verify certificates on macOS.
	TrustService bool `json:"enableWeakerNetworkIsolation,omitempty"`
	Filesystem   struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem"`
	Network struct {
		AllowedDomains    []string `json:"allowedDomains,omitempty"`
		AllowLocalBinding bool     `json:"allowLocalBinding,omitempty"`
	} `json:"network"`
}

// grant returns the tools that a call's role has, and the rules for them.
func (a claude) grant(c Call) (tools []string, s claudeSettings) {
	tools = []string{"Read", "Grep", "Glob"}
	if c.usesWeb() {
		s.Permissions.Allow = []string{"WebSearch", "WebFetch"}
		tools = append(tools, s.Permissions.Allow...)
	}
	for _, dir := range c.Skills {
		s.Permissions.Allow = append(s.Permissions.Allow, "Read(/"+literalPattern(dir)+"/**)")
	}
	// With no rule that allows it, Bash runs only commands that read, such as git log.
	switch c.access() {
	case reads:
		if c.Role == Reviewer && !c.ReadOnly {
			tools = append(tools, "Bash")
		}
	case writesOutput:
		tools = append(tools, "Bash", "Write", "Edit")
		output, _ := c.inLane(c.Output)
		s.Permissions.Allow = append(s.Permissions.Allow, "Edit(./"+literalPattern(output)+")")
	case builds:
		tools = append(tools, "Bash", "Write", "Edit")
		s.Permissions.Allow = append(s.Permissions.Allow, "Bash")
		s.Permissions.Deny = []string{"Bash(git push:*)", "Bash(git commit:*)"}
		if a.sandboxed() {
			s.Sandbox = a.sandbox(c)
		}
	}
	return tools, s
}

// sandbox confines writes only: a project's packages may come from any host.
func (a claude) sandbox(c Call) claudeSandbox {
	s := claudeSandbox{Enabled: true, FailIfUnavailable: true, TrustService: runtime.GOOS == "darwin"}
	s.Filesystem.AllowWrite = WritableCaches(a.Env)
	if c.GitDir != "" {
		s.Filesystem.DenyWrite = []string{c.GitDir}
	}
	s.Network.AllowedDomains, s.Network.AllowLocalBinding = []string{"*"}, true
	return s
}

// literalPattern escapes a path for a permission rule, which is a gitignore pattern.
func literalPattern(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(path)
}

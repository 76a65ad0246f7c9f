// Package agent calls coding agents: Claude Code, Codex, programs that speak the
// Agent Client Protocol, and any command. A call is a prompt in and a final message
// out, with the least access that its role needs, in memory that does not grow
// with the agent's output.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"flowgate/flow/proc"
	"flowgate/state"
)

// Agent is a coding agent. It is safe for concurrent calls.
type Agent interface {
	// Run makes one call. Whatever goes wrong is in the Result.
	Run(ctx context.Context, c Call) Result
	// Check says why no call can work, and how to fix that. It calls no model.
	Check(ctx context.Context) error
	// Describe says what the agent is, for a person.
	Describe() Description
}

// Description is what the tasks gate says of an agent.
type Description struct {
	Name      string
	Model     string // empty for the agent's own default
	Sandbox   string // one sentence that says what confines a builder
	Sandboxed bool
	Reports   Reporting
	// Protected names the files and folders that the agent refuses to write. A name
	// counts at any depth, unless it starts with a slash.
	Protected []string
}

// Reporting is what an agent says of a call's cost.
type Reporting int

// The kinds of Reporting.
const (
	ReportsCost Reporting = iota
	ReportsTokens
	ReportsNothing // also for a program that we do not know
)

// Refuses reports whether the agent refuses to write the file at a path from the top of the repository.
func (d Description) Refuses(file string) bool {
	file = "/" + strings.ToLower(path.Clean(file)) + "/"
	return slices.ContainsFunc(d.Protected, func(name string) bool {
		return strings.HasPrefix(file, name+"/") || strings.Contains(file, "/"+name+"/")
	})
}

// Call is one request to an agent.
type Call struct {
	Role       Role
	Spec, Task string
	Dir        string // the lane
	Subproject string // the folder in it that the tasks belong to, if not its top
	Output     string // the absolute path of the file that a writing role answers with
	Prompt     string
	Model      string   // in place of the agent's own
	ReadOnly   bool     // whatever the role, it may only read files
	Env        []string // added to the environment: what the lane needs

	// Checkout is the user's own, which has the project's instructions, skills and
	// deny rules. GitDir is its common git directory. A sandbox lets neither be
	// written, except the checkout when it is the lane.
	Checkout, GitDir string

	// Save is the file in which to keep the conversation, and Resume is one that an
	// earlier call to the same agent saved. Where that cannot be continued, a new one starts.
	Save, Resume string

	MaxUSD         float64       // if not zero, an agent that can stop at this cost does
	Timeout        time.Duration // zero means 30 minutes
	Idle           time.Duration // with no output, CPU use or running tool; zero means 10 minutes
	CommandTimeout time.Duration // for each command that the agent runs; zero means its own limit
	Owner          string        // as in proc.Cmd
	Scope          *proc.Scope

	// OnLine gets the live stream, one line at a time and none after Run returns.
	// If lines come too fast, some are left out.
	OnLine func(state.Line)
	// OnUsage gets the call's usage so far when that changes, if the program tells
	// it before the end. It is not called after Run returns.
	OnUsage func(state.Usage)
}

// Options chooses and configures an agent.
type Options struct {
	// Kind is "claude", "codex", "gemini", "opencode", "acp" or "command". Empty
	// means "command" if there is a Command, and otherwise the first one installed.
	Kind    string
	Command string // the shell line of "acp" and "command"
	Model   string
	Sandbox string   // "auto" (or empty) confines a known program where that works, "on" any program or none starts, "off" none
	Env     []string // nil means ours
	// Companions names the plugins and MCP servers whose tools may be used.
	Companions []string
	// Writable lists more folders that a confined builder may write.
	Writable []string
}

// known lists the agents that need no Command, in order of preference. Older versions
// of Codex trust a repository by themselves, and start the programs that it names.
var known = []program{
	{kind: "claude", name: "Claude Code", npm: "@anthropic-ai/claude-code", login: "claude auth login", oldest: "2.1.259"},
	{kind: "codex", name: "Codex", npm: "@openai/codex", login: "codex login", oldest: "0.169.0"},
	{kind: "gemini", name: "Gemini CLI", npm: "@google/gemini-cli", login: "gemini", oldest: "0.52.0"},
	{kind: "opencode", name: "opencode", npm: "opencode-ai", login: "opencode auth login"},
}

// Installed lists the kinds of agent on PATH, in order of preference.
func Installed() []string { return installed(nil) }

func installed(env []string) []string {
	var kinds []string
	for _, p := range known {
		if _, err := proc.LookPath(p.kind, env); err == nil {
			kinds = append(kinds, p.kind)
		}
	}
	return kinds
}

// New returns the agent that o describes. It starts nothing.
func New(o Options) (Agent, error) {
	if !slices.Contains([]string{"", sandboxAuto, sandboxOn, sandboxOff}, o.Sandbox) {
		return nil, fmt.Errorf("unknown sandbox setting %q: use auto, on or off", o.Sandbox)
	}
	p, err := choose(o)
	if err != nil {
		return nil, err
	}
	p.Options = o
	switch {
	case p.kind == "claude":
		return newClaude(p), nil
	case p.kind == "codex":
		return newCodex(p), nil
	case o.Sandbox == sandboxOn && !proc.CanConfine():
		return nil, errors.New("this system cannot confine the agent, which takes macOS or Linux 5.19 with Landlock: use claude or codex, or set sandbox to auto")
	case p.kind == "command":
		return command{p}, nil
	}
	return acpAgent{p}, nil
}

func choose(o Options) (program, error) {
	kind := o.Kind
	if kind == "" && o.Command != "" {
		kind = "command"
	}
	if kind == "acp" || kind == "command" {
		return ownProgram(kind, o.Command)
	}
	if kind = cmp.Or(kind, cmp.Or(installed(o.Env)...)); kind == "" {
		return program{}, errors.New("no coding agent is installed: run `npm install -g " + known[0].npm +
			"` (Codex, Gemini CLI and opencode work too), or try `flowgate demo`")
	}
	var kinds []string
	for _, p := range known {
		if p.kind == kind {
			return p, nil
		}
		kinds = append(kinds, p.kind)
	}
	return program{}, fmt.Errorf("unknown agent %q: use %s, acp or command", kind, strings.Join(kinds, ", "))
}

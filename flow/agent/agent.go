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
	"slices"
	"strings"
	"time"

	"flowgate/flow/proc"
	"flowgate/state"
)

// Agent is a coding agent. It is safe for concurrent calls.
type Agent interface {
	// Run makes one call with a fresh context. Whatever goes wrong is in the Result.
	Run(ctx context.Context, c Call) Result
	// Check says, with the cure, why no call can work. It calls no model.
	Check(ctx context.Context) error
	// Describe says what the agent is, for a person.
	Describe() Description
}

// Description is what the tasks gate says of an agent.
type Description struct {
	Name    string
	Model   string // empty for the agent's own default
	Sandbox string // one sentence on what confines a builder
}

// Call is one request to an agent.
type Call struct {
	Role       Role
	Spec, Task string
	Dir        string // the lane
	Output     string // the absolute path of the file that a writing role answers with
	Prompt     string
	ReadOnly   bool     // whatever the role: Dir is the user's own checkout
	Env        []string // added to the environment: what the lane needs
	Skills     []string // folders outside the lane that the prompt names, and it may read
	GitDir     string   // the common git directory, which a sandbox keeps unwritten

	Timeout time.Duration // zero means 30 minutes
	Idle    time.Duration // with no output, CPU use or running tool; zero means 10 minutes
	Owner   string        // as in proc.Cmd
	Scope   *proc.Scope

	// OnLine gets the live stream, one line at a time and none after Run returns.
	// A flood is thinned.
	OnLine func(state.Line)
}

// Options chooses and configures an agent.
type Options struct {
	// Kind is "claude", "codex", "gemini", "opencode", "acp" or "command". Empty
	// means "command" if there is a Command, and otherwise the first one installed.
	Kind    string
	Command string // the shell line of "acp" and "command"
	Model   string
	Sandbox string   // "auto" (or empty) uses it where it works, "on" insists, "off" does without
	Env     []string // nil means ours
	// Companions names the Claude Code plugins and MCP servers whose tools may be used.
	Companions []string
}

// known lists the agents that need no Command, in order of preference.
var known = []program{
	{kind: "claude", name: "Claude Code", npm: "@anthropic-ai/claude-code", login: "claude auth login"},
	{kind: "codex", name: "Codex", npm: "@openai/codex", login: "codex login"},
	{kind: "gemini", name: "Gemini CLI", npm: "@google/gemini-cli", login: "gemini"},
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
		return codex{p}, nil
	case o.Sandbox == sandboxOn:
		return nil, fmt.Errorf("flowgate cannot sandbox %s: use claude or codex, or set sandbox to auto", p.name)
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

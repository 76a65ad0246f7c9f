package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/proc"
	"flowgate/state/config"
)

const versionTimeout = 30 * time.Second

// An assignedAgent is an agent program, and the roles that the settings give it.
type assignedAgent struct {
	agent.Options
	roles []string
}

// reportsLogin says whether the agent can be asked about its login.
func (p assignedAgent) reportsLogin() bool { return p.Kind == "claude" || p.Kind == "codex" }

// assignedAgents lists the agents that have a role, and then the others that are installed.
func assignedAgents(settings config.Settings) (all []assignedAgent) {
	installed := agent.Installed()
	enter := func(kind, command, sandbox string) *assignedAgent {
		i := slices.IndexFunc(all, func(p assignedAgent) bool { return p.Kind == kind && p.Command == command })
		if i < 0 {
			i, all = len(all), append(all, assignedAgent{Options: agent.Options{Kind: kind, Command: command, Sandbox: sandbox}})
		}
		return &all[i]
	}
	for _, role := range agent.Roles {
		part := settings.For(string(role))
		p := enter(cmp.Or(part.Agent, cmp.Or(installed...)), part.AgentCommand, settings.Sandbox)
		p.roles = append(p.roles, string(role))
	}
	for _, kind := range installed {
		if !slices.ContainsFunc(all, func(p assignedAgent) bool { return p.Kind == kind }) {
			enter(kind, "", "")
		}
	}
	return all
}

func examineAgents(ctx context.Context, settings config.Settings) []Finding {
	all := assignedAgents(settings)
	agents, sandboxes := make([]Finding, len(all)), make([][]Finding, len(all))
	var checks sync.WaitGroup
	for i, p := range all {
		checks.Go(func() { agents[i], sandboxes[i] = p.examine(ctx) })
	}
	checks.Wait()
	return append(agents, slices.Concat(sandboxes...)...)
}

func (p assignedAgent) examine(ctx context.Context) (_ Finding, sandbox []Finding) {
	const t topic = "agent"
	fault, plays := Problem, "plays "+strings.Join(p.roles, ", ")
	switch len(p.roles) {
	case 0:
		fault, plays = Warning, "has no role"
	case len(agent.Roles):
		plays = "plays every role"
	}
	a, err := agent.New(p.Options)
	if err == nil {
		err = a.Check(ctx)
	}
	if err != nil && fault == Problem {
		return t.stops(err), nil
	} else if err != nil {
		return t.is(fault, "%v\nIt has no role, so no run needs it", err), nil
	}
	about := a.Describe()
	if slices.Contains(p.roles, string(agent.Builder)) || slices.Contains(p.roles, string(agent.Evaluator)) {
		sandbox = []Finding{p.examineSandbox(about)}
	}
	if p.Kind == "command" || p.Kind == "acp" {
		return t.is(Unchecked, "`%s` %s; it was not started", about.Name, plays), sandbox
	}
	var said proc.Excerpt
	res, err := proc.Run(ctx, proc.Cmd{Args: []string{p.Kind, "--version"}, Dir: "/", Stdout: &said, Timeout: versionTimeout})
	if err != nil || res.Exit != 0 {
		return t.is(fault, "%s doesn't start: see what `%s --version` says, or install it again", about.Name, p.Kind), nil
	}
	name := about.Name + version(said.String())
	if !p.reportsLogin() {
		return t.is(Unchecked, "%s %s; only a call shows whether it is logged in", name, plays), sandbox
	}
	return t.is(OK, "%s has a login, and %s", name, plays), sandbox
}

// version picks the number out of what a program says of itself, with a space before it.
func version(said string) string {
	for word := range strings.FieldsSeq(said) {
		if '0' <= word[0] && word[0] <= '9' {
			return " " + word
		}
	}
	return ""
}

func (p assignedAgent) examineSandbox(about agent.Description) Finding {
	const t topic = "sandbox"
	remedy := "For a sandbox, use claude or codex, or Linux 5.19 or later with Landlock"
	switch {
	case about.Sandboxed:
		return t.is(OK, "%s", about.Sandbox)
	case p.Sandbox == "off":
		remedy = `To use it, set sandbox = "auto"`
	case proc.CanConfine():
		remedy = `To confine the agent command, set sandbox = "on"`
	case p.Kind == "claude":
		remedy = "Install bubblewrap and socat, and allow user namespaces"
	}
	return t.is(Warning, "%s\n%s", about.Sandbox, remedy)
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Flags are the settings given on the command line; a zero field was not given.
// The journal stores them, so that a resumed run keeps them.
type Flags struct {
	Agent        string        `json:"agent,omitzero"`
	AgentCommand string        `json:"agent_command,omitzero"`
	MaxParallel  int           `json:"max_parallel,omitzero"`
	AgentTimeout time.Duration `json:"agent_timeout,omitzero"`
	Budget       Budget        `json:"budget,omitzero"`
}

// Over returns f with its gaps filled from the flags of an earlier run. The
// earlier command is kept only while the agent stays the same.
func (f Flags) Over(older Flags) Flags {
	if f.AgentCommand == "" && (f.Agent == "" || f.Agent == impliedAgent(older.Agent, older.AgentCommand)) {
		f.Agent, f.AgentCommand = cmp.Or(f.Agent, older.Agent), older.AgentCommand
	}
	f.MaxParallel = cmp.Or(f.MaxParallel, older.MaxParallel)
	f.AgentTimeout = cmp.Or(f.AgentTimeout, older.AgentTimeout)
	f.Budget = f.Budget.over(older.Budget)
	return f
}

// applyFlags applies the flags through the same table as the files.
func (s *Settings) applyFlags(f Flags) error {
	var errs []error
	set := func(key, flag string, value any) {
		row, _ := lookUp(key)
		if err := row.bind(s).set(value); err != nil {
			errs = append(errs, fmt.Errorf("%s %w", flag, err))
		}
		s.from[key] = flag
	}
	if agent := impliedAgent(f.Agent, f.AgentCommand); agent != "" {
		s.switchAgent(agent, f.AgentCommand != "")
		set("agent", "--agent", agent)
	}
	if f.AgentCommand != "" {
		set("agent_command", "--agent-command", f.AgentCommand)
	}
	if f.MaxParallel != 0 {
		set("max_parallel", "--max-parallel", int64(f.MaxParallel))
	}
	if f.AgentTimeout != 0 {
		set("agent_timeout", "--agent-timeout", f.AgentTimeout.String())
	}
	if f.Budget != (Budget{}) {
		set("budget", "--budget", f.Budget.String())
	}
	return errors.Join(errs...)
}

// switchAgent prepares every role to be played by agent: it forgets the models and
// commands that were meant for another.
func (s *Settings) switchAgent(agent string, newCommand bool) {
	other := func(configured string) bool { return configured != "" && configured != agent }
	for name, role := range s.Roles {
		if other(cmp.Or(role.Agent, s.Agent)) {
			delete(s.Roles, name)
		} else if newCommand {
			s.Roles[name] = Role{Model: role.Model}
		}
	}
	if other(s.Agent) {
		s.AgentCommand, s.Model, s.EscalateModel = "", "", ""
		delete(s.from, "escalate_model")
		delete(s.from, "agent_command")
		delete(s.from, "model")
	}
}

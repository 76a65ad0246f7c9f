// Package config reads flowgate's settings: flags, then the repository's
// .flowgate.toml, then the user's flowgate/config.toml.
//
// A repository may be a stranger's, so its file can neither name a program to
// run as an agent or a hook, nor widen what an agent may do.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// RepoFile is the name of the settings file at a repository's root.
const RepoFile = ".flowgate.toml"

const commandAgent = "command"

// Settings is the outcome of every source of settings. Reference describes each.
type Settings struct {
	Agent           string // empty: the first one installed
	AgentCommand    string
	Model           string
	EscalateModel   string          // for a task's builders from its second fix on
	Sandbox         string          // "auto", "on" or "off"
	Roles           map[string]Role // exceptions only; read them through For
	MaxParallel     int
	Order           string // "auto" or "written"
	MaxFixTasks     int
	Recovery        bool
	Evaluate        string // "auto" or "always"
	AgentTimeout    time.Duration
	AgentIdle       time.Duration
	CheckTimeout    time.Duration
	Budget          Budget
	Setup           *string  // nil: from the lockfile; empty: none
	Build           *string  // nil: the planner's proposal, if any; empty: none
	Quality         []string // nil: from research; empty: none
	Theme           string   // "auto", "light" or "dark"
	Notify          bool
	Hooks           []Hook
	SandboxWritable []string // more folders that confined commands may write in

	FollowInterval time.Duration // between two polls of a pull request

	// Ignored has a sentence for each thing that the repository's file may not set.
	Ignored []string

	from map[string]string // key → where it was last set
}

// Role is the agent that plays one role.
type Role struct {
	Agent        string
	AgentCommand string
	Model        string
}

// Hook is a shell command of the user's, run on the named events.
type Hook struct {
	On  []string
	Run string
}

// Defaults returns the settings that apply when nothing is configured.
func Defaults() Settings {
	return Settings{
		Sandbox: "auto", MaxParallel: 5, Order: "auto", MaxFixTasks: 3, Recovery: true, Evaluate: "auto",
		AgentTimeout: 30 * time.Minute, AgentIdle: 10 * time.Minute, CheckTimeout: 10 * time.Minute,
		FollowInterval: 15 * time.Second, Theme: "auto", Notify: true,
	}
}

// For returns the agent that plays a role. A model or a command belongs to its
// agent, so a role that names another agent inherits neither.
func (s Settings) For(role string) Role {
	own := s.Roles[role]
	if own.Agent != "" && own.Agent != s.Agent {
		return own
	}
	return Role{
		Agent:        s.Agent,
		AgentCommand: cmp.Or(own.AgentCommand, s.AgentCommand),
		Model:        cmp.Or(own.Model, s.Model),
	}
}

// UserDir returns the folder of the user's own settings, on macOS too under
// $XDG_CONFIG_HOME or ~/.config. It is empty when there is no home folder.
func UserDir() string {
	// A relative path would let a repository supply the user's file.
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "flowgate")
	}
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		return filepath.Join(home, ".config", "flowgate")
	}
	return ""
}

// PromptDirs lists the folders of prompt overrides, the one that wins first.
// root is empty outside a repository.
func PromptDirs(root string) (dirs []string) {
	if root != "" {
		dirs = append(dirs, filepath.Join(root, ".flowgate", "prompts"))
	}
	if dir := UserDir(); dir != "" {
		dirs = append(dirs, filepath.Join(dir, "prompts"))
	}
	return dirs
}

// Load returns the settings for the repository at root, which is empty outside
// one. The error names every mistake, each with its file and line.
func Load(root string, flags Flags) (Settings, error) {
	s := Defaults()
	s.from = map[string]string{}
	var errs []error
	if dir := UserDir(); dir != "" {
		errs = append(errs, s.read(filepath.Join(dir, "config.toml"), true))
	}
	if root != "" {
		errs = append(errs, s.read(filepath.Join(root, RepoFile), false))
	}
	s.Agent = impliedAgent(s.Agent, s.AgentCommand)
	for name, role := range s.Roles {
		role.Agent = impliedAgent(role.Agent, role.AgentCommand)
		s.Roles[name] = role
	}
	errs = append(errs, s.applyFlags(flags))
	if err := errors.Join(errs...); err != nil {
		return s, err
	}
	return s, s.checkCommands()
}

// Plain returns the defaults and the flags, whatever any file says.
func Plain(flags Flags) (Settings, error) {
	s := Defaults()
	s.from = map[string]string{}
	err := s.applyFlags(flags)
	return s, err
}

func impliedAgent(agent, command string) string {
	if agent == "" && command != "" {
		return commandAgent
	}
	return agent
}

func (s Settings) checkCommands() error {
	for _, name := range roles {
		if role := s.For(name); role.Agent == commandAgent && role.AgentCommand == "" {
			return fmt.Errorf("the command agent needs a program to run as %s: pass --agent-command 'PROGRAM ARGS', or set agent_command in your own config.toml", name)
		}
	}
	return nil
}

// In returns the settings for a spec whose commands run in a subproject. The
// commands in a settings file are written for the repository's root, so they go there first.
func (s Settings) In(subproject string) Settings {
	if subproject == "" {
		return s
	}
	fromRoot := func(command string) string {
		if strings.TrimSpace(command) == "" {
			return command
		}
		return "cd " + strings.Repeat("../", strings.Count(subproject, "/")) + "..; " + command
	}
	if s.Setup != nil {
		s.Setup = new(fromRoot(*s.Setup))
	}
	if s.Build != nil {
		s.Build = new(fromRoot(*s.Build))
	}
	s.Quality = slices.Clone(s.Quality)
	for i, command := range s.Quality {
		s.Quality[i] = fromRoot(command)
	}
	return s
}

// Package flow is the coordinator. A Project starts and finds specs; a
// Coordinator takes one from its goal to its last commit.
//
// The coordinator is one loop. It asks the packages below it what the
// state calls for, runs that as jobs, and asks again when they have recorded
// something. It keeps nothing else, which is why it can be killed at any moment.
package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"flowgate/flow/agent"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/demo"
	"flowgate/flow/git"
	"flowgate/flow/setup"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

// Project is a checkout and its specs.
type Project struct {
	Repo *git.Repo
	// Agent, if set, plays every role in place of the configured programs.
	Agent agent.Agent

	dir string // what paths on the command line are relative to
}

// Open finds the project that contains dir.
func Open(ctx context.Context, dir string) (*Project, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	return &Project{Repo: repo, dir: dir}, err
}

// Journal is where a spec's journal and logs are.
func (p *Project) Journal(name string) journal.Dir { return journal.In(p.Repo.CommonDir, name) }

// checkout opens the checkout that a spec works in. If that has gone or moved, this one takes over.
func (p *Project) checkout(ctx context.Context, spec state.Spec) *git.Repo {
	if spec.Root != p.Repo.Root {
		if repo, err := git.Open(ctx, spec.Root); err == nil && repo.CommonDir == p.Repo.CommonDir && repo.Root == spec.Root {
			return repo
		}
	}
	return p.Repo
}

// agentFor returns the agent of each role. Roles with the same settings share one.
func (p *Project) agentFor(settings config.Settings) func(agent.Role) (agent.Agent, error) {
	var mu sync.Mutex
	made := map[config.Role]agent.Agent{}
	return func(role agent.Role) (a agent.Agent, err error) {
		if p.Agent != nil {
			return p.Agent, nil
		}
		mu.Lock()
		defer mu.Unlock()
		part := settings.For(string(role))
		if a = made[part]; a == nil {
			a, err = agent.New(agent.Options{
				Kind: part.Agent, Command: part.AgentCommand, Model: part.Model, Sandbox: settings.Sandbox, Companions: setup.Names(),
				Writable: settings.SandboxWritable,
			})
			if err != nil {
				return nil, err
			}
			made[part] = a
		}
		return a, nil
	}
}

// runConfig is what a spec runs with.
type runConfig struct {
	settings config.Settings
	prompts  *prompt.Set
	agentFor func(agent.Role) (agent.Agent, error)

	needsViewer bool // the coordinator exits when its last viewer leaves, even with work under way
	noTrial     bool // the project's commands are not tried while the tasks gate is open
}

// runConfig is the one place that decides how the demo runs differently. It uses
// none of the user's hooks, prompts or agents, and runs only while someone watches.
func (p *Project) runConfig(root string, s state.Spec, flags config.Flags, mode Mode) (o runConfig, err error) {
	var dirs []string
	if s.Demo {
		o.settings, err = config.Plain(flags)
		o.needsViewer, o.noTrial = mode.Linger, true
		o.agentFor = func(agent.Role) (agent.Agent, error) { return demo.Replay{Watched: mode.Linger}, nil }
	} else {
		o.settings, err = config.Load(root, flags)
		o.agentFor, dirs = p.agentFor(o.settings), config.PromptDirs(root)
	}
	if err == nil {
		o.prompts, err = prompt.Load(dirs...)
	}
	return o, err
}

// preflight finds what would stop a run, before any agent is called or anything is changed.
func (p *Project) preflight(ctx context.Context, repo *git.Repo, s state.Spec, flags config.Flags) (config.Settings, error) {
	o, err := p.runConfig(repo.Root, s, flags, Mode{})
	settings := o.settings
	if err != nil {
		return settings, err
	}
	var ready error
	var checks errgroup.Group
	checks.Go(func() error {
		ready = repo.Ready(ctx)
		return nil
	})
	checked := map[config.Role]bool{}
	for _, role := range agent.Roles {
		if part := settings.For(string(role)); !checked[part] {
			checked[part] = true
			checks.Go(func() error {
				a, err := o.agentFor(role)
				if err != nil {
					return err
				}
				return a.Check(ctx)
			})
		}
	}
	err = checks.Wait()
	return settings, cmp.Or(ready, err)
}

// lockNaming lets one start or resume at a time choose a name and a branch, as a
// new spec has no lock of its own yet.
func (p *Project) lockNaming(ctx context.Context) (*flock.Flock, error) {
	naming := flock.New(filepath.Join(p.Repo.CommonDir, "flowgate-start.flock"))
	_, err := naming.TryLockContext(ctx, 10*time.Millisecond)
	return naming, err
}

// lock takes a spec's lock. A *journal.Busy says which spec it is about.
func (p *Project) lock(name string) (*journal.Lock, error) {
	lock, err := p.Journal(name).Lock()
	if _, busy := errors.AsType[*journal.Busy](err); busy {
		return nil, fmt.Errorf("%s: %w; watch it with `flowgate attach %[1]s`", name, err)
	}
	return lock, err
}

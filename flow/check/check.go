// Package check runs every command of the repository's: Verify lines, quality
// commands, set-up, the build and commit hooks. It confines them to their lane,
// and says whether a failure is the work's or the environment's.
package check

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/detect"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/state"
	"flowgate/state/config"
)

// Runner runs the commands of one spec. It is safe for concurrent use.
type Runner struct {
	Repo     *git.Repo
	Ledger   *ledger.Ledger
	Files    *specfiles.Files
	Settings config.Settings
	Lanes    *lane.Pool
	Owner    string // marks every process, for the sweep after a crash

	// Subproject is the folder in which commands run, from the top of a lane. It is "" for the top itself.
	Subproject string
	// NoTrial leaves the commands untried until the tasks gate is approved.
	NoTrial bool

	lock checkLock

	readProject, readReflog sync.Once
	project                 *detect.Project
	committedHere           bool // the user has made a commit in this clone
}

// Confined reports whether commands can write only where they are allowed to.
func (r *Runner) Confined() bool { return r.Settings.Sandbox != "off" && proc.CanConfine() }

// Describe says, for the tasks gate, what holds the project's commands.
func (r *Runner) Describe() string {
	switch {
	case r.Confined():
		return "Checks, set-up and hooks are confined to their lane."
	case r.Settings.Sandbox == "off":
		return "Checks, set-up and hooks run with your rights."
	}
	return "Checks, set-up and hooks can't be confined on this system, and run with your rights."
}

// writable lists where a command may write, besides some folders of its own. It is nil if commands are not confined.
func (r *Runner) writable(own ...string) []string {
	if !r.Confined() {
		return nil
	}
	return slices.Concat(own, agent.SharedWritable(nil, r.Settings.SandboxWritable))
}

// command is one run of a shell line.
type command struct {
	line     string
	dir      string        // the top of a lane
	env      []string      // added to ours
	readOnly bool          // it may not write in dir
	timeout  time.Duration // if it is shorter than the setting
	scope    *proc.Scope
}

// run runs a command. A red result is no error.
func (r *Runner) run(ctx context.Context, c command) (*state.CheckResult, error) {
	cmd := proc.Cmd{Dir: filepath.Join(c.dir, r.Subproject), Timeout: r.Settings.CheckTimeout, Owner: r.Owner, Scope: c.scope}
	if c.timeout > 0 {
		cmd.Timeout = min(cmd.Timeout, c.timeout)
	}
	for {
		if cmd.Writable = r.writable(c.dir); c.readOnly {
			cmd.Writable = r.writable()
		}
		if cmd.Env = slices.Concat(git.Environ(), c.env); cmd.Writable != nil {
			cmd.Env = slices.Concat(cmd.Env, agent.ConfinedEnv(nil, c.dir))
		}
		began := state.Now()
		ran, err := proc.Shell(ctx, c.line, cmd)
		if err != nil {
			return nil, err
		}
		output := r.Lanes.Masker()(doc.StripEscapes(ran.Output))
		result := &state.CheckResult{Command: c.line, Exit: ran.Exit, TimedOut: ran.TimedOut, Output: output, At: began, Took: ran.Took}
		if result.Green() || !r.Confined() || !makeMissingCache(result.Output) {
			return result, nil
		}
	}
}

// makeMissingCache makes the folder in the user's cache that a command was refused,
// and reports whether there was one. A tool makes its own at first use, which a
// confined one cannot: the cache as a whole stays closed, because it holds the lanes.
func makeMissingCache(output string) bool {
	cache, err := os.UserCacheDir()
	if err != nil {
		return false
	}
	for _, path := range refusedPaths(output) {
		if rest, ok := strings.CutPrefix(path, cache+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			if os.Mkdir(filepath.Join(cache, name), 0o755) == nil {
				return true
			}
		}
	}
	return false
}

// inLane makes a command that names the checkout's own path name the lane instead.
func (r *Runner) inLane(line, dir string) string {
	spellings := []string{regexp.QuoteMeta(r.Repo.Root), regexp.QuoteMeta(strings.ReplaceAll(r.Repo.Root, " ", `\ `))}
	if home, err := os.UserHomeDir(); err == nil {
		if rest, ok := strings.CutPrefix(r.Repo.Root, home+"/"); ok {
			spellings = append(spellings, `(?:~|\$HOME|\$\{HOME\})/`+regexp.QuoteMeta(rest))
		}
	}
	if dir == r.Repo.Root {
		return line
	}
	root := regexp.MustCompile(`(^|[\s"'=:(<>])(?:` + strings.Join(spellings, "|") + `)($|[/\s"';:&|)])`)
	return root.ReplaceAllString(line, "${1}"+strings.ReplaceAll(dir, "$", "$$")+"${2}")
}

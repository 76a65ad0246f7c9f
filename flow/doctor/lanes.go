package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/proc"
	"flowgate/state/config"
)

const lanes topic = "lanes"

// trial is a real lane at HEAD, made for the examination and removed after it.
type trial struct {
	repo     *git.Repo
	settings config.Settings
	lane     lane.Lane
}

func examineLanes(ctx context.Context, repo *git.Repo, settings config.Settings, build bool) (findings []Finding) {
	head, err := git.Runner{Dir: repo.Root}.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		return []Finding{lanes.is(Unchecked, "a lane needs a first commit")}
	}
	// No spec has this name, so a run's lanes are never touched.
	pool := lane.NewPool(repo, lane.Options{Dir: lane.DefaultDir(repo, fmt.Sprint("/doctor/", os.Getpid()))})
	defer func() {
		if err := pool.Close(nil); err != nil {
			findings = append(findings, lanes.is(Warning, "%v: delete that folder", err))
		}
	}()
	t := trial{repo: repo, settings: settings}
	if err := t.open(ctx, pool, head); err != nil {
		return []Finding{lanes.is(Problem, "%v\nLanes go in your cache folder: make room or access there, or run with --in-place", err)}
	}
	findings = []Finding{lanes.is(OK, "one was made at HEAD, and removed")}
	setup := lane.Setup(repo.Root, settings.Setup, "")
	if !build {
		return append(findings, t.withheld(setup)...)
	}
	if err := t.lane.Prepare(ctx, lane.Preparation{Setup: setup, Run: func(command string) error {
		if green, output := t.passes(ctx, command, t.lane.Dir(), append(t.lane.Env(), lane.CheckoutVar+"="+repo.Root)); !green {
			return errors.New("the lane's set-up failed: correct the `setup` setting, or run with --in-place\n" + output)
		}
		return nil
	}}); err != nil {
		return append(findings, lanes.is(Problem, "`%s`: %v", setup, err))
	} else if setup != "" {
		findings = append(findings, lanes.is(OK, "`%s` sets it up", setup))
	}
	for _, command := range settings.Quality {
		findings = append(findings, t.check(ctx, command))
	}
	if len(settings.Quality) == 0 {
		findings = append(findings, lanes.is(Unchecked, "no build or test was tried: name them in the `quality` setting"))
	}
	return findings
}

func (t *trial) open(ctx context.Context, pool *lane.Pool, commit string) (err error) {
	t.lane = pool.Take(lane.ForProof)
	if err := t.lane.Reset(ctx, lane.Tree{Base: commit}); err != nil {
		return err
	}
	return t.lane.Prepare(ctx, lane.Preparation{})
}

// withheld shows the commands that were not run: a repository may be a stranger's.
func (t *trial) withheld(setup string) []Finding {
	commands := proc.Spell(setup)
	for _, command := range t.settings.Quality {
		commands += "\n" + proc.Spell(command)
	}
	if commands = strings.TrimSpace(commands); commands == "" {
		return nil
	}
	return []Finding{lanes.is(Unchecked, "`flowgate doctor --build` would run these in a lane, with your rights:\n%s", commands)}
}

// check tells a lane that lacks something from a project that is red anyway.
func (t *trial) check(ctx context.Context, command string) Finding {
	green, output := t.passes(ctx, command, t.lane.Dir(), t.lane.Env())
	if green {
		return lanes.is(OK, "`%s` passes", command)
	}
	if green, _ := t.passes(ctx, command, t.repo.Root, nil); !green {
		return lanes.is(Warning, "`%s` fails in your checkout too, so it won't count against a run: mend it first\n%s", command, output)
	}
	return lanes.is(Problem, "`%s` passes in your checkout but not in a lane, which lacks your uncommitted and ignored files: "+
		"commit them, name them in .worktreeinclude or set `setup`; or run with --in-place\n%s", command, output)
}

func (t *trial) passes(ctx context.Context, command, dir string, env []string) (green bool, output string) {
	res, err := proc.Shell(ctx, command, proc.Cmd{Dir: dir, Env: append(git.Environ(), env...), Timeout: t.settings.CheckTimeout})
	if err != nil {
		return false, err.Error()
	}
	return res.Exit == 0 && !res.TimedOut, res.Output
}

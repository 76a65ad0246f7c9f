package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

const lanes topic = "lanes"

// examineLanes makes a real lane at HEAD. With build, it runs there what a run begins with, through the same code.
func examineLanes(ctx context.Context, repo *git.Repo, subproject string, settings config.Settings, build bool) (findings []Finding) {
	head, err := git.Runner{Dir: repo.Root}.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		return []Finding{lanes.is(Unchecked, "a lane needs a first commit")}
	}
	runner, closeRunner, err := newRunner(repo, subproject, settings)
	if err != nil {
		return []Finding{lanes.stops(err)}
	}
	defer func() {
		if err := closeRunner(); err != nil {
			findings = append(findings, lanes.is(Warning, "%v: delete that folder", err))
		}
	}()
	commands, _ := runner.Commands("", runner.Known("").Proposed, nil)
	var tried state.Commands
	if build {
		tried = commands
	}
	found, err := runner.Survey(ctx, tried, head)
	if err != nil {
		return []Finding{lanes.is(Problem, "%v\nLanes go in your cache folder: make room or access there, or run with --in-place", err)}
	}
	findings = []Finding{lanes.is(OK, "one was made at HEAD, and removed")}
	switch fault := found.Fault; {
	case !build:
		return append(findings, notRun(runner, commands)...)
	case fault != nil:
		return append(findings, lanes.is(Problem, "a lane cannot be set up: %s. %s\n%s", fault.Summary, fault.Remedy, fault.Output))
	case found.Setup != nil:
		findings = append(findings, lanes.is(OK, "`%s` sets it up", commands.Setup))
	}
	for _, result := range found.Results {
		findings = append(findings, judge(ctx, runner, result, found.Faults[result.Command]))
	}
	if len(commands.Quality) == 0 {
		findings = append(findings, lanes.is(Unchecked, "no test command was found: name one in the `quality` setting"))
	}
	return findings
}

// newRunner returns the runner of a scratch spec, whose journal and lanes last until the second result is called.
func newRunner(repo *git.Repo, subproject string, settings config.Settings) (*check.Runner, func() error, error) {
	scratch, err := os.MkdirTemp("", "flowgate-doctor-")
	if err != nil {
		return nil, nil, err
	}
	lock, err := journal.Dir(scratch).Lock()
	if err == nil {
		err = lock.Create([]state.Event{{Seq: 1, Body: &state.SpecStarted{Spec: state.Spec{Name: "doctor", Gates: []state.Gate{{Phase: state.PhaseTasks}}}}}})
	}
	var events *ledger.Ledger
	if err == nil {
		events, err = ledger.Open(lock)
	}
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(scratch))
	}
	// No spec has this name, so a run's lanes are never touched.
	pool := lane.NewPool(repo, lane.Options{Dir: lane.DefaultDir(repo, fmt.Sprint("/doctor/", os.Getpid())), Subproject: subproject})
	runner := &check.Runner{
		Repo: repo, Ledger: events, Files: specfiles.New(repo, events), Settings: settings.In(subproject), Lanes: pool, Owner: scratch, Subproject: subproject,
	}
	return runner, func() error { return errors.Join(pool.Close(nil), events.Close(), os.RemoveAll(scratch)) }, nil
}

// notRun shows the commands without running them, since a repository may be a stranger's.
func notRun(runner *check.Runner, commands state.Commands) []Finding {
	listed := proc.Display(commands.Setup)
	for _, command := range commands.BuildAndQuality() {
		listed += "\n" + proc.Display(command)
	}
	if listed = strings.TrimSpace(listed); listed == "" {
		return nil
	}
	return []Finding{lanes.is(Unchecked, "%s `flowgate doctor --build` would run these in a lane:\n%s", runner.Describe(), listed)}
}

// judge tells a lane that lacks something from a project that is red anyway.
func judge(ctx context.Context, runner *check.Runner, result state.CheckResult, fault *state.Failure) Finding {
	if result.Green() {
		return lanes.is(OK, "`%s` passes", result.Command)
	}
	passes, err := runner.PassesInCheckout(ctx, result.Command)
	switch {
	case err != nil:
		return lanes.stops(err)
	case passes:
		return lanes.is(Problem, "%s\n%s", check.OnlyInCheckout(result.Command), result.Output)
	case fault != nil:
		return lanes.is(Problem, "%s. %s\n%s", fault.Summary, fault.Remedy, fault.Output)
	}
	return lanes.is(Warning, "`%s` fails in your checkout too, so it counts against a run only once it has passed\n%s", result.Command, cmp.Or(result.Output, result.Ending()))
}

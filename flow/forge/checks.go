package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"flowgate/flow/agent/calls"
	"flowgate/flow/forge/github"
	"flowgate/flow/ledger"
	"flowgate/state"
)

const (
	// logsPerRound keeps a red matrix, whose jobs mostly share one cause, from filling the planner's prompt.
	logsPerRound = 5
	logLimit     = 7000
)

// judgeChecks reruns what is red for the first time, and asks for a fix of what stays red.
func (p *poll) judgeChecks(ctx context.Context) error {
	var red []github.Check
	undecided := false
	for _, check := range p.checks {
		switch {
		case check.State == state.CheckPending:
			p.waitsFor = append(p.waitsFor, check.Title())
		case check.State == state.CheckNeedsApproval:
			p.needs = append(p.needs, fmt.Sprintf("%s needs a maintainer's action: %s", check.Title(), check.URL))
		case check.Red():
			final, err := p.rerunOnce(ctx, check.PullCheck)
			if err != nil {
				return err
			}
			if final {
				red = append(red, check)
			} else {
				p.waitsFor, undecided = append(p.waitsFor, check.Title()), true
			}
		}
	}
	// Waiting for the other reruns lets one round fix them all.
	if len(red) == 0 || undecided {
		return nil
	}
	return p.requestFixes(ctx, red)
}

func (p *poll) inRun(run int64, matches func(github.Check) bool) bool {
	return slices.ContainsFunc(p.checks, func(c github.Check) bool { return c.Run == run && matches(c) })
}

// rerunOnce reports whether a red result is final, and starts its rerun if that is due.
func (p *poll) rerunOnce(ctx context.Context, check state.PullCheck) (final bool, err error) {
	pull := p.pull()
	switch rerun := pull.Rerun(check.Run); {
	case check.Run == 0 || check.Job == 0:
		return true, nil // only a job of GitHub Actions can be rerun
	case p.inRun(check.Run, func(c github.Check) bool { return c.State == state.CheckPending }):
		return false, nil // and only once its whole run has ended
	case rerun != nil:
		return rerun.Skipped != "" || p.inRun(check.Run, func(c github.Check) bool { return c.Job > rerun.LastJob }), nil
	}
	// GitHub's count of attempts holds even if we were killed before we could record a rerun.
	run, err := p.baseRepo.Run(ctx, check.Run)
	if err == nil && run.Status != "completed" {
		return false, nil
	}
	rerun := &state.ChecksRerun{Head: pull.Head, Run: check.Run}
	if run.Attempt > 1 {
		rerun.Skipped = "it was rerun already"
	} else if err == nil {
		err = p.baseRepo.Rerun(ctx, check.Run)
	}
	if github.Refused(err) {
		rerun.Skipped = err.Error() // as for a contributor who has no write access
	} else if err != nil {
		return false, err
	}
	for _, c := range p.checks {
		if c.Run == check.Run {
			rerun.LastJob = max(rerun.LastJob, c.Job)
		}
		if c.Run == check.Run && c.Red() {
			rerun.Checks = append(rerun.Checks, c.Title())
		}
	}
	// Even with no rerun, the next poll judges: this one may have been read before the last attempt ended.
	return false, p.Ledger.Record(rerun)
}

// requestFixes makes a change request of each red check that is the branch's own fault.
func (p *poll) requestFixes(ctx context.Context, red []github.Check) error {
	var base []github.Check
	if p.status.BaseTip != "" {
		var err error
		if base, err = p.baseRepo.Checks(ctx, p.status.BaseTip); err != nil {
			return err
		}
	}
	asked := map[string]bool{}
	for _, check := range red {
		onBase := func(is state.CheckState) bool {
			return slices.ContainsFunc(base, func(c github.Check) bool { return c.Title() == check.Title() && c.State == is })
		}
		name := check.RequestName(p.status.Head)
		switch fate, tried := p.fate(name); {
		case check.State == state.CheckCancelled:
			// One failure in a matrix cancels the rest.
			if check.Run == 0 || !p.inRun(check.Run, func(c github.Check) bool { return c.State == state.CheckFailed }) {
				p.needs = append(p.needs, check.Title()+" was cancelled")
			}
		case tried:
			p.needs = append(p.needs, fmt.Sprintf("%s still fails: %s", check.Title(), cmp.Or(fate.Reply, "the request to fix it led to no commit")))
		case onBase(state.CheckFailed):
			p.needs = append(p.needs, fmt.Sprintf("%s fails on %s too, so it was left alone", check.Title(), p.status.Base))
		case onBase(state.CheckPending):
			p.waitsFor = append(p.waitsFor, check.Title()+" on "+p.status.Base)
		case len(asked) < logsPerRound && !asked[name]:
			text, err := p.failure(ctx, check)
			if err != nil {
				return err
			}
			asked[name] = true
			p.requests = append(p.requests, state.ChangeRequest{
				Source: state.FromCI, Text: text, External: name, URL: check.URL, Untrusted: true, Unattended: true,
			})
		}
	}
	return nil
}

// fate is what became of the change request with an external name, if there is one.
func (f *Follower) fate(name string) (fate state.ChangeFate, known bool) {
	known = ledger.Read(f.Ledger, func(s *state.State) bool {
		request := s.Changes.External(name)
		if request != nil {
			fate = s.ChangeFate(request)
		}
		return request != nil
	})
	return fate, known
}

// failure describes a red check by the end of its log, or else by what it says of itself.
func (p *poll) failure(ctx context.Context, check github.Check) (string, error) {
	output := check.Output
	if check.Run != 0 && check.Job != 0 {
		log, err := p.baseRepo.Log(ctx, check.Job)
		if err != nil && !github.Refused(err) { // a log expires, and a token may not read it
			return "", err
		}
		output = cmp.Or(log, output)
	}
	// A secret is only recognised whole, so more is redacted than is kept.
	output = calls.Tail(p.Redact(calls.Tail(output, 16*logLimit)), logLimit)
	return fmt.Sprintf("%s fails\n\n%s", check.Title(), cmp.Or(output, "It gave no output that can be read from here.")), nil
}

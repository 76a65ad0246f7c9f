package narrate

import (
	"fmt"
	"strings"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
)

func describePull(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.FollowStarted:
		return say("Following the pull request once the run has nothing else to do")
	case *state.PullFound:
		if e.Opened {
			return say("Opened the pull request %s", e.URL)
		}
		return say("Found the pull request %s", e.URL)
	case *state.PullObserved:
		return checkResults(&s.Pull, e)
	case *state.ChecksRerun:
		if e.Skipped != "" {
			return say("Not rerunning %s: %s", some(e.Checks), e.Skipped)
		}
		return say("Rerunning %s once", some(e.Checks))
	case *state.PullReplied:
		if r := s.Changes.Request(e.Request); r != nil && e.Refused != "" {
			return say("Could not reply to %s: %s", r.By, e.Refused)
		} else if r != nil {
			return say("Replied to %s", r.By)
		}
	case *state.MergeRequested:
		return say("Merging %s from GitHub, at %s", e.Branch, report.Short(e.Commit))
	case *state.Merged:
		if len(e.Conflicts) > 0 {
			return say("Merged %s as %s, after a builder resolved the conflicts in %s", e.Branch, report.Short(e.Commit), some(e.Conflicts))
		}
		return say("Merged %s, and the branch is at %s", e.Branch, report.Short(e.Commit))
	case *state.DeliveryDone:
		return say("Ticked task %s: %s", e.Card, e.Why)
	case *state.FollowDelayed:
		return say("Asking GitHub again at %s: %s", e.Until.Local().Format("15:04:05"), e.Why)
	case *state.PullPassed:
		if following := s.Pull.Following; following != nil && following.UntilMerged {
			return say("The pull request is green at %s, and is followed until it is merged", report.Short(e.Head))
		}
	case *state.FollowEnded:
		out := say("The pull request %s", PullStatus(s))
		for _, why := range e.Why {
			out.add("  %s", why)
		}
		return out
	}
	return nil
}

// checkResults tells of what is red, and of what passed only the second time.
func checkResults(p *state.Pull, e *state.PullObserved) (out lines) {
	for _, check := range e.Checks {
		switch {
		case check.Red():
			out.add("Check %s on %s: %s", check.State, report.Short(e.Head), check.Title())
		case check.State == state.CheckPassed && p.WasRerun(check):
			out.add("Check passed on its rerun, so it is flaky: %s", check.Title())
		}
	}
	return out
}

// PullStatus completes "The pull request …".
func PullStatus(s *state.State) string {
	p := &s.Pull
	switch {
	case p.Following != nil && p.Head != "" && p.Green == p.Head:
		return "is green, and is followed until it is merged"
	case p.Following != nil:
		return "is followed until it is green"
	case p.End == nil:
		return "is not followed"
	case p.End.Result == state.FollowGreen && p.Head != s.Tip():
		return fmt.Sprintf("was green at %s, and lacks the commits since", report.Short(p.Head))
	case p.End.Result == state.FollowGreen:
		return "is green at " + report.Short(p.Head)
	case p.End.Result == state.FollowWaits:
		return "waits for you"
	case p.End.Result == state.FollowStopped:
		return "is no longer followed"
	case p.End.Result == state.FollowClosed:
		return "is closed, and was not merged"
	}
	return "is merged"
}

// CheckCounts sums up the checks of a pull request's head commit.
func CheckCounts(p *state.Pull) string {
	counts := map[state.CheckState]int{}
	for _, check := range p.Checks {
		counts[check.State]++
	}
	var parts []string
	for _, is := range []state.CheckState{state.CheckFailed, state.CheckCancelled, state.CheckNeedsApproval, state.CheckPending, state.CheckPassed, state.CheckSkipped} {
		if counts[is] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[is], CheckWords(is)))
		}
	}
	if len(parts) == 0 {
		return "none reported"
	}
	return strings.Join(parts, ", ")
}

// CheckWords is a check's state as a person reads it.
func CheckWords(is state.CheckState) string {
	if is == state.CheckNeedsApproval {
		return "awaiting approval"
	}
	return string(is)
}

// BeforeMerging lists what people have yet to do on a pull request, which flowgate leaves to them.
func BeforeMerging(p *state.Pull) (left []string) {
	if p.Status != state.PullOpen {
		return nil
	}
	if p.Draft {
		left = append(left, "it is a draft")
	}
	switch p.Review {
	case "review_required":
		left = append(left, "it needs an approving review")
	case "changes_requested":
		left = append(left, "a reviewer has requested changes")
	}
	if p.OpenThreads > 0 {
		left = append(left, text.Plural(p.OpenThreads, "unresolved thread"))
	}
	return left
}

func heldComments(s *state.State) (held []*state.ChangeRequest) {
	for _, r := range s.Changes.Requests {
		if r.Source == state.FromThread && s.ChangeFate(r).Status == state.ChangeHeld {
			held = append(held, r)
		}
	}
	return held
}

// pullRequest is the summary's section.
func pullRequest(s *state.State) (out lines) {
	p := &s.Pull
	if p.URL == "" {
		return nil
	}
	out.add("%s %s", p.URL, PullStatus(s))
	if p.End != nil && p.End.Result != state.FollowWaits {
		for _, why := range p.End.Why {
			out.add("%s", why)
		}
	}
	out.add("checks: %s", CheckCounts(p))
	if left := BeforeMerging(p); len(left) > 0 {
		out.add("left to people: %s", strings.Join(left, "; "))
	}
	for _, r := range heldComments(s) {
		out.add("comment %d by %s is only shown: %s", r.ID, r.By, ChangeTitle(r))
	}
	return out
}

// pullSteps are the commands that take a complete run's pull request further.
func pullSteps(s *state.State) []step {
	name := text.Quote(s.Spec.Name)
	switch {
	case s.Pull.URL == "" && !s.Pull.Unfinished():
		return []step{{"open a pull request", "flowgate report " + name + " --pr"}, {"or open it and keep it green", "flowgate run " + name + " --follow"}}
	case s.Pull.URL == "":
		return []step{{"fix the cause, then resume", "flowgate run " + name + " --follow"}}
	case s.Pull.Status == state.PullMerged || s.Pull.Status == state.PullClosed:
		return nil
	}
	steps := []step{{"follow the pull request again", "flowgate follow " + name}}
	if held := heldComments(s); len(held) > 0 {
		steps = append(steps, step{"act on a comment that is only shown", fmt.Sprintf("flowgate follow %s --accept %d", name, held[0].ID)})
	}
	return steps
}
